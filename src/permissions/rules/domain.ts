import { domainToASCII } from "node:url";
import { matchesWildcard } from "./wildcard.js";

export function hostOf(url: unknown): string | undefined {
  if (typeof url !== "string" || !URL.canParse(url)) return undefined;
  return new URL(url).hostname.toLowerCase().replace(/\.$/, "") || undefined;
}

/** A test for host names. Undefined if the pattern is not a host name. */
export function parseDomain(pattern: string): ((host: string) => boolean) | undefined {
  if (pattern === "*") return () => true;
  const labels = (/[/?#]/.test(pattern) ? "" : domainToASCII(pattern)).replace(/\.$/, "").split(".");
  if (labels.includes("")) return undefined;
  const coversSubdomains = labels[0] === "*";
  const wanted = labels.slice(coversSubdomains ? 1 : 0).map((label) => label.split("*"));
  return (host) => {
    const given = host.split(".");
    const extra = given.length - wanted.length;
    if (coversSubdomains ? extra < 1 : extra !== 0) return false;
    return wanted.every((label, index) => matchesWildcard(label, given[extra + index] ?? ""));
  };
}
