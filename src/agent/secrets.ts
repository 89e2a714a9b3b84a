import { type McpServer, type Project, secretsIn } from "../index.js";

/** Stands for a secret. Unlike a row of stars it is in no real file, so an edit that would write it can be refused. */
export const HIDDEN = "[secret hidden by Belay]";

/** Shorter values are switches and numbers, which would match all over a text. */
const SHORTEST = 8;
const LOGIN_IN_URL = /:\/\/([^\s/:@]*:[^\s/@]+)@/;

/**
 * Keeps the user's own keys from the model and the store. Only their exact values are hidden: a guess by shape would
 * garble source code that the model has to quote exactly.
 */
export class Secrets {
  private values: string[] = [];

  /** Adds what the environment and every settings layer now hold under a secret's name, or as a login in an address. */
  async learnFrom(project: Project): Promise<void> {
    const { layers } = await project.config.settings();
    const variables = [project.env, ...layers.map(({ values }) => values.env)];
    const logins = variables.flatMap((env) =>
      Object.values(env ?? {}).flatMap((value) => LOGIN_IN_URL.exec(value ?? "")?.[1] ?? []),
    );
    this.add([...secretsIn(variables), ...logins]);
  }

  learnFromServer(server: McpServer): void {
    const found = secretsIn(server.type === "stdio" ? server.env : server.headers);
    this.add(found.map((value) => value.replace(/^(Bearer|Basic) /, "")));
  }

  /** A copy of a text, or of any JSON value, without the secrets. */
  hide<T>(value: T): T {
    if (typeof value === "string")
      return this.values.reduce<string>((text, secret) => text.replaceAll(secret, HIDDEN), value) as T;
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item) => this.hide(item)) as T;
    const copy = Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, this.hide(inner)]));
    // The API refuses thinking that no longer fits its signature. Without one, the block is not sent.
    if (copy.type === "thinking" && copy.thinking !== (value as typeof copy).thinking) copy.signature = "";
    return copy as T;
  }

  private add(secrets: string[]): void {
    const usable = secrets.map((secret) => secret.trim()).filter(({ length }) => length >= SHORTEST);
    this.values = [...new Set([...this.values, ...usable])].sort((a, b) => b.length - a.length);
  }
}
