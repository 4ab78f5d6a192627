import { withDefaults } from "../../base/parameters.ts";
import { withoutCredentials } from "../../base/secrets.ts";
import { foldName, placeholderLength } from "../../base/symbolic.ts";
import { nameParts } from "../../catalyst/expressions/build.ts";

export const SESSION_CATALOG = "spark_catalog";

/** Where unqualified names resolve. */
export interface Namespace {
  readonly catalog: string;
  readonly database: string;
}

export const DEFAULT_NAMESPACE: Namespace = { catalog: SESSION_CATALOG, database: "default" };

/** The one spelling of a table's name: `db.table` in the session catalog, else `catalog.db.table`, in lower case. */
export function qualifiedName(name: string | readonly string[], current: Namespace = DEFAULT_NAMESPACE): string {
  const parts = typeof name === "string" ? nameParts(name.trim()) : name;
  const full = [...[current.catalog, current.database].slice(0, Math.max(0, 3 - parts.length)), ...parts].map(foldName);
  if (full[0] === SESSION_CATALOG) full.shift();
  return full.map((part) => (nameParts(part).length > 1 ? `\`${part}\`` : part)).join(".");
}

const ROOT = /^(?:[a-z][a-z0-9+.-]+:(?:\/\/[^/]*)?\/?|[a-z]:\/|\/)/i;

/** The one spelling of a path: forward slashes, no `.`, `..`, `file:` or trailing slash, and one scheme for a store. */
export function normalizePath(path: string): string {
  const plain = withoutCredentials(withDefaults(path))
    .replaceAll("\\", "/")
    .replace(/^[a-z][a-z0-9+.-]+:(?=\/)/i, (scheme) => scheme.toLowerCase())
    .replace(/^([a-z][a-z0-9+.-]+:)\/{3,}/, "$1/")
    .replace(/^file:\/*(?=\/)/i, "")
    .replace(/^\/(?=[a-z]:\/)/i, "")
    .replace(/^dbfs:\/+(?=(?:mnt|Volumes|FileStore|databricks-datasets)\/)/, "/")
    .replace(/^s3[an]:/, "s3:")
    .replace(/^(abfs|wasb):/, "$1s:");
  const root = ROOT.exec(plain)?.[0] ?? "";
  const segments: string[] = [];
  for (const segment of plain.slice(root.length).split("/")) {
    const last = segments.at(-1);
    if (segment === ".." && last !== undefined && last !== ".." && !last.includes("\uFDD0")) segments.pop();
    else if (segment !== "" && segment !== ".") segments.push(segment);
  }
  const normal = root + segments.join("/");
  return normal.length > 1 && !normal.endsWith(":/") ? normal.replace(/\/$/, "") : normal || ".";
}

/** `unknown` when the path starts with a value that the source does not give. */
export function pathAnchor(path: string): "absolute" | "relative" | "unknown" {
  if (placeholderLength(path, 0) > 0) return "unknown";
  return ROOT.test(path.replaceAll("\\", "/")) ? "absolute" : "relative";
}

/** A table's relative `path` option or `LOCATION` is relative to its database's folder. */
export function resolvePath(base: string, path: string): string {
  return normalizePath(pathAnchor(path) === "relative" ? `${base}/${path}` : path);
}

/** Whether `inner` is `outer` or lies below it. Both are normalised. */
export function pathHolds(outer: string, inner: string): boolean {
  return inner === outer || inner.startsWith(`${outer}/`);
}

/** The catalog of a qualified name. */
export function catalogOf(name: string): string {
  const parts = nameParts(name);
  return parts.length > 2 ? (parts[0] ?? SESSION_CATALOG) : SESSION_CATALOG;
}

export function isGlob(segment: string): boolean {
  return /[*?[{]/.test(segment.replace(/\uFDD0[^\uFDD2]*\uFDD2/g, ""));
}

const SEGMENTS = /(?:\uFDD0[^\uFDD2]*\uFDD2|[^/])*(?:\/|$)/g;

/** The parts of a normalised path between its slashes. */
export function segmentsOf(path: string): string[] {
  return (path.match(SEGMENTS) ?? []).filter(Boolean).map((segment) => segment.replace(/\/$/, ""));
}

/** Whether one segment of a Hadoop glob matches a name. An unknown part of the name matches `*` and itself. */
export function globMatches(glob: string, name: string): boolean {
  if (!isGlob(glob)) return glob === name;
  const parts = /\uFDD0[^\uFDD2]*\uFDD2|\[[!^]?(?:\w-\w|\w)+\]|\{[^{}]*\}|\*+|./gs;
  const pattern = (text: string): string =>
    text.replace(parts, (part) => {
      if (part.startsWith("*")) return ".*";
      if (part === "?") return ".";
      if (/^\[.+\]$/.test(part))
        return part.replace("[!", "[^").replace(/(\w)-(\w)/g, (all, a, b) => (a <= b ? all : ""));
      if (/^\{.*\}$/s.test(part)) return `(?:${part.slice(1, -1).split(",").map(pattern).join("|")})`;
      return part.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    });
  return new RegExp(`^${pattern(glob)}$`, "s").test(name);
}

/** Splits a normalised path into a dataset's folder and what selects from it: `sales` and `day=3`, `*.parquet`. */
export function splitDataset(path: string): { root: string; below: string[] } {
  const segments = segmentsOf(path);
  const selects = (segment: string) => isGlob(segment) || /^[^\uFDD0=]+=/.test(segment);
  const at = segments.findIndex((segment, index) => index > 0 && selects(segment));
  if (at < 0) return { root: path, below: [] };
  return { root: segments.slice(0, at).join("/"), below: segments.slice(at) };
}

/** A name as one word of SQL. */
export function sqlName(name: string): string {
  return /^[a-z_]\w*$/i.test(name) ? name : `\`${name.replaceAll("`", "``")}\``;
}

/** A column's name for `select` or `col`, which take a dot for the way into a struct. A writer takes the name as it is. */
export function columnReference(name: string): string {
  return /[.`]/.test(name) ? sqlName(name) : name;
}
