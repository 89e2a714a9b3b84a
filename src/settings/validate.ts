import { isObject, type KeyPath, valueAt } from "./json.js";
import { type Schema, SETTINGS_SCHEMA } from "./schema.js";

export interface WrongValue {
  path: KeyPath;
  /** Completes "KEY must be ...". */
  expected: string;
}

export function findWrongValues(value: unknown, path: KeyPath = [], schema = SETTINGS_SCHEMA): WrongValue[] {
  if (!fits(value, schema)) return [{ path, expected: schema.expected }];
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) => {
    const innerSchema = schemaOf(schema, name);
    return innerSchema ? findWrongValues(inner, [...path, name], innerSchema) : [];
  });
}

/** Undefined for a key that Belay does not read. */
export function schemaAt(path: KeyPath): Schema | undefined {
  return path.reduce<Schema | undefined>((schema, name) => schema && schemaOf(schema, name), SETTINGS_SCHEMA);
}

function schemaOf({ properties, additionalProperties }: Schema, name: string): Schema | undefined {
  return (valueAt(properties, [name]) as Schema | undefined) ?? additionalProperties;
}

function fits(value: unknown, schema: Schema): boolean {
  const allows = (type: string): boolean =>
    schema.type === type || (Array.isArray(schema.type) && schema.type.includes(type));
  if (typeof value === "number") {
    const hasType = (allows("number") && Number.isFinite(value)) || (allows("integer") && Number.isSafeInteger(value));
    return hasType && value >= (schema.minimum ?? value) && value <= (schema.maximum ?? value);
  }
  if (typeof value === "string") {
    return (
      allows("string") && schema.enum?.includes(value) !== false && (!schema.pattern || !!value.match(schema.pattern))
    );
  }
  if (Array.isArray(value)) return allows("array") && value.every((item) => fits(item, schema.items as Schema));
  return value !== null && allows(typeof value);
}
