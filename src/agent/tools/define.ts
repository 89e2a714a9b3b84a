import { isAbsolute, relative, resolve } from "node:path";
import * as z from "zod/mini";
import { BelayError } from "../../index.js";
import type { Tool, ToolAction, ToolContext } from "./tool.js";

interface Definition<Shape extends z.core.$ZodShape> {
  name: string;
  description: string;
  input: Shape;
  prepare(input: z.output<z.ZodMiniObject<Shape>>, context: ToolContext): ToolAction | Promise<ToolAction>;
}

/** A tool whose input is checked against the schema that the model was given. */
export function defineTool<Shape extends z.core.$ZodShape>(definition: Definition<Shape>): Tool {
  const { name, description } = definition;
  const schema = z.object(definition.input);
  const { $schema: _dialect, ...inputSchema } = z.toJSONSchema(schema, { io: "input" });
  return {
    name,
    description,
    inputSchema,
    async prepare(input, context) {
      // Some models send null for a field that they mean to leave out.
      const parsed = schema.safeParse(Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null)));
      if (parsed.success) return definition.prepare(parsed.data, context);
      const problems = parsed.error.issues.map(
        (issue) =>
          `${issue.path.join(".")} ${"expected" in issue ? `must be of type ${issue.expected}` : "is not a value that the schema allows"}`,
      );
      throw new BelayError("INVALID_INPUT", `${name} was not run: ${problems.join("; ")}`);
    },
  };
}

export function described<Schema extends z.core.$ZodType>(schema: Schema, description: string): Schema {
  z.globalRegistry.add(schema, { description });
  return schema;
}

export const wholeNumber = (description: string): z.ZodMiniOptional<z.ZodMiniNumber> =>
  z.optional(described(z.int().check(z.minimum(0)), description));

export function absolutePath(path: string, { cwd, project }: ToolContext): string {
  return resolve(
    cwd,
    path.replace(/^~(?=\/|$)/, () => project.userHome),
  );
}

/** Relative where the path lies below the shell's folder, which saves tokens. */
export function shortPath(path: string, { cwd }: ToolContext): string {
  const inner = relative(cwd, path);
  return inner.startsWith("..") || isAbsolute(inner) ? path : inner;
}
