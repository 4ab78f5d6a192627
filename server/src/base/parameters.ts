// A value that a job is given by name when it starts. It is unknown, so the code is followed for every value that it
// may have. Its name and its default travel in its identity, and only the names of tables and files make use of them.
import { isSymbolic, placeholder, placeholdersIn } from "./symbolic.ts";

export interface Parameter {
  /** `variable` is a widget, or a variable of SQL or of a template. */
  readonly kind: "environment" | "argument" | "variable";
  readonly name: string;
  readonly fallback?: string | undefined;
}

const MARK = "parameter[";
const ENCODED = /parameter(\[(?:"(?:[^"\\]|\\.)*",?){2,3}\])/g;
/** What code does to tidy a name, as it shows in the identity of the result. */
const TIDYING = /\.(lower|upper|strip)\(\)|\.(r?strip)\("\/\)/g;

export function parameterIdentity({ kind, name, fallback }: Parameter): string {
  return `parameter${JSON.stringify(fallback ? [kind, name, fallback] : [kind, name])}`;
}

/** Stands for a variable of SQL of which only the name is known. */
export function unknownVariable(name: string): string {
  return placeholder(name, parameterIdentity({ kind: "variable", name }));
}

/** The parameters that an identity, or the unknown parts of a text, were computed from. */
export function parametersIn(text: string): Parameter[] {
  if (!text.includes(MARK)) return [];
  return Array.from(text.matchAll(ENCODED), ([, encoded = ""]) => {
    const [kind, name, fallback] = JSON.parse(encoded) as [Parameter["kind"], string, string?];
    return { kind, name, fallback };
  });
}

/** The parameter that an identity stands for, with its default as tidied. */
export function parameterOf(identity: string): Parameter | undefined {
  const [parameter] = identity.startsWith(MARK) ? parametersIn(identity) : [];
  const steps = parameter && identity.slice(parameterIdentity(parameter).length);
  if (!parameter || steps?.replace(TIDYING, "")) return undefined;
  let { fallback } = parameter;
  for (const [, method, ofSlashes] of steps?.matchAll(TIDYING) ?? []) {
    if (method === "lower" || method === "upper")
      fallback = method === "lower" ? fallback?.toLowerCase() : fallback?.toUpperCase();
    else fallback = method ? fallback?.trim() : fallback?.replace(ofSlashes === "strip" ? /^\/|\/$/g : /\/$/, "");
  }
  return { ...parameter, fallback };
}

/** The text as it is when the job is given nothing. `used` is told of each default. */
export function withDefaults(text: string, used?: (parameter: Parameter) => void): string {
  if (!isSymbolic(text) || !text.includes(MARK)) return text;
  return placeholdersIn(text).reduceRight((filled, { start, end, identity }) => {
    const parameter = parameterOf(identity);
    if (!parameter?.fallback) return filled;
    used?.(parameter);
    return filled.slice(0, start) + parameter.fallback + filled.slice(end);
  }, text);
}
