// The workspace's files, as the code opens and reads them.
import { posix } from "node:path";
import { Outside } from "../base/outside.ts";
import type { RunContext } from "../base/run-context.ts";
import { secretsIn } from "../base/secrets.ts";
import type { Span } from "../base/span.ts";
import { literalText, placeholder, searchable } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { listOf } from "./containers.ts";
import { findChosenFile, findCopiedFile, findFile, findProductionFile, SQL_FILE, WrittenFiles } from "./find-files.ts";
import { Modules, PyModule } from "./modules.ts";
import { constantText } from "./parameters.ts";
import { joinValues, PyPath } from "./paths.ts";
import { stringMethod } from "./string-methods.ts";
import { concat, substring, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { type Items, NONE, PyObject, type Str, str, type Value } from "./values.ts";

export const SQL_START = /^\s*(?:--|\/\*|(?:select|with|insert|create|merge)\s)/i;
const REWRITING = words("format format_map replace strip lstrip rstrip");

/** The text of a file that may hold secrets. A parser can tell them by their keys; to all else it is unknown. */
export class FileText extends PyObject {
  constructor(
    readonly file: string,
    readonly content: Str,
  ) {
    super();
  }

  override method(call: Call, context: RunContext): Value {
    if (call.name === "decode" || call.name === "encode") return this;
    const result = REWRITING.has(call.name) ? stringMethod(this.content, call, context) : undefined;
    return result?.kind === "str"
      ? new FileText(this.file, result)
      : fresh(`${call.name}()`, call.span, context, "plain");
  }
}

/** What `open` gives. */
class OpenFile extends PyObject {
  constructor(readonly content: Str | FileText) {
    super();
  }

  override method(call: Call, context: RunContext): Value {
    if (call.name === "read" && call.args.length === 0) return this.content;
    const lines = call.name === "readlines" ? this.iterate() : undefined;
    return lines ? listOf(lines.values, context) : fresh(`${call.name}()`, call.span, context, "foreign");
  }

  /** The lines of a query. */
  override iterate(): Items | undefined {
    const { content } = this;
    if (content instanceof FileText) return undefined;
    const lines = [...searchable(content.value).matchAll(/[^\n]*\n|[^\n]+/g)];
    return { values: lines.map(({ index, 0: line }) => substring(content, index, index + line.length)) };
  }
}

/** The text in a string, or in a file that is open. */
export function contentOf(value: Value | undefined): Str | FileText | undefined {
  if (value instanceof OpenFile) return value.content;
  return value instanceof FileText || value?.kind === "str" ? value : undefined;
}

/** `place` is where the text lies, which makes a secret the same value in every job that reads it. */
export function withoutSecrets(text: Str, place: string, span: Span, context: RunContext): Str {
  const secrets = secretsIn(text.value);
  if (secrets.length === 0) return text;
  const parts = secrets.flatMap(({ start }, i) => [
    substring(text, secrets[i - 1]?.end ?? 0, start),
    str(placeholder("secret", `${place}/${start}`)),
  ]);
  return concat([...parts, substring(text, secrets.at(-1)?.end ?? 0, text.value.length)], span, context);
}

/** The text of the workspace's file at a path. SQL is a string. */
export function readFile(path: Str, span: Span, context: RunContext): Str | FileText | undefined {
  let missing: string | undefined;
  const found =
    findFile(path.value, span, context, (name) => (missing = name)) ??
    findChosenFile(path.value, span, context) ??
    findProductionFile(path.value, span, context) ??
    findCopiedFile(path.value, span, context);
  if (!found && missing) context.unreadFile(missing, "missing", span);
  if (!found) return undefined;
  const { file, text, isSource, guesses } = found;
  context.service(Outside).pick(guesses);
  const pieces = [{ offset: 0, length: text.length, span: { file, start: 0, end: text.length, isOutside: !isSource } }];
  const content: Str = { kind: "str", value: literalText(text).replace(/^\uFEFF/, " "), pieces };
  const isSql =
    SQL_FILE.test(file) ||
    (/\.(?:txt|j2|jinja2?)$/.test(file) && SQL_START.test(text.replace(/^(?:\s*\{[%#].*)+/, "")));
  return isSql ? withoutSecrets(content, file, span, context) : new FileText(file, content);
}

export function openFile(path: Str, mode: Value | undefined, span: Span, context: RunContext): Value {
  const isRead = !mode || /^r[bt]?$/.test(constantText(mode) ?? "");
  if (!isRead) context.service(WrittenFiles).paths.add(path.value);
  const content = isRead ? readFile(path, span, context) : undefined;
  return content ? new OpenFile(content) : fresh("open()", span, context, "foreign");
}

export const open: Body = (call, context) =>
  openFile(textOf(valueAt(call, 0, "file") ?? NONE, call.span, context), valueAt(call, 1, "mode"), call.span, context);

/** The folder of a package, given as a module or by its name. */
export function packageFolder(given: Value | undefined, span: Span, context: RunContext): Str {
  const name = constantText(given);
  const isOwn = !given || (given.kind === "unknown" && given.label === "__package__");
  if (isOwn || name === "__main__" || name === posix.basename(span.file, ".py")) return str(posix.dirname(span.file));
  const module = name ? context.service(Modules).find(name, span.file) : given;
  if (module instanceof PyModule) return str(posix.dirname(module.source.file));
  return name ? str(name.replaceAll(".", "/")) : textOf(given, span, context);
}

function resource({ span, ...call }: Call, context: RunContext): Str {
  const [holder, name = NONE] = [0, 1].map((at) => valueAt({ ...call, span }, at, at ? "resource" : "package"));
  return joinValues([packageFolder(holder, span, context), name], span, context);
}

const resources = (names: string) =>
  names
    .split(" ")
    .flatMap((name) => [`importlib.resources.${name}`, `importlib_resources.${name}`])
    .join(" ");

export const openLibrary = (): Record<string, Body> => ({
  "io.open codecs.open": open,
  [resources("files")]: (call, context) =>
    new PyPath(packageFolder(valueAt(call, 0, "package", "anchor"), call.span, context)),
  [resources("as_file")]: (call) => valueAt(call, 0),
  [`${resources("path")} pkg_resources.resource_filename`]: (call, context) => new PyPath(resource(call, context)),
  [`${resources("read_text read_binary")} pkgutil.get_data pkg_resources.resource_string`]: (call, context) =>
    readFile(resource(call, context), call.span, context),
  [`${resources("open_text open_binary")} pkg_resources.resource_stream`]: (call, context) =>
    openFile(resource(call, context), undefined, call.span, context),
});
