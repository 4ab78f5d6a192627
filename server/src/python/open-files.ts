// The workspace's files, as the code opens and reads them.
import { posix } from "node:path";
import { uniqueBy } from "../base/collections.ts";
import { LIMITS } from "../base/limits.ts";
import { Outside } from "../base/outside.ts";
import { parametersIn } from "../base/parameters.ts";
import type { RunContext } from "../base/run-context.ts";
import { secretsIn } from "../base/secrets.ts";
import type { Span } from "../base/span.ts";
import { isSymbolic, literalText, placeholder } from "../base/symbolic.ts";
import { mayEqual } from "../base/wildcards.ts";
import { words } from "../base/words.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { Modules, PyModule } from "./modules.ts";
import { constantText } from "./parameters.ts";
import { ABSOLUTE, joinValues, PyPath, workingFolder } from "./paths.ts";
import { Runtime } from "./runtime.ts";
import { stringMethod } from "./string-methods.ts";
import { concat, substring, textOf } from "./strings.ts";
import { isTestFile } from "./test-files.ts";
import { fresh } from "./unknowns.ts";
import { NONE, PyObject, type Str, str, type Value } from "./values.ts";

const SQL_FILE = /\.(?:sql|hql|ddl)(?:\.\w+)?$/i;
export const SQL_START = /^\s*(?:--|\/\*|(?:select|with|insert|create|merge)\s)/i;
const TEXT_FILE = /\.(?:sql|hql|ddl|ya?ml|json|toml|ini|cfg|conf|config|properties|txt|j2|jinja2?|te?mpl(?:ate)?)$/i;
/** Nothing makes these as the job runs, so one that is missing is worth a word. */
const CHECKED_IN = /\.(?:sql|hql|ya?ml|toml|ini|cfg|j2|jinja2?)$|conf.*\.json$/i;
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
    return call.name === "read" && call.args.length === 0
      ? this.content
      : fresh(`${call.name}()`, call.span, context, "foreign");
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

/** The paths that the run has written to, whose checked-in text is out of date. */
class WrittenFiles {
  readonly paths = new Set<string>();
}

/** A job is started from its own folder or from one above it. */
function candidatesFor(path: string, { file }: Span, context: RunContext): string[] {
  const { root } = context.service(Runtime).project;
  if (ABSOLUTE.test(path)) return [posix.normalize(path)].filter((each) => each.startsWith(`${root}/`));
  const folders = new Set<string>();
  for (const start of [context.file, file])
    for (let folder = start; folder.startsWith(`${root}/`);) folders.add((folder = posix.dirname(folder)));
  return [...folders].map((folder) => posix.join(folder, path)).filter((each) => each.startsWith(`${root}/`));
}

/** The workspace's file at a path. `isMissed` is called with the name of one that should be there. */
function findFile(path: string, span: Span, context: RunContext, isMissed?: (name: string) => void) {
  const outside = context.service(Outside);
  const { name, guesses } = outside.resolve(path.replace(`${workingFolder(span, context).value}/`, ""));
  if (isSymbolic(name) || name.includes("://") || !TEXT_FILE.test(name)) return undefined;
  if (context.service(WrittenFiles).paths.has(path)) return undefined;
  const { project } = context.service(Runtime);
  const candidates = candidatesFor(name.replaceAll("\\", "/"), span, context);
  for (const file of candidates) {
    const source = SQL_FILE.test(file) ? project.source(file) : undefined;
    const text = source?.text ?? outside.host.text?.(file);
    if (text !== undefined) return { file, text, isSource: source !== undefined, guesses };
  }
  const isExpected = CHECKED_IN.test(name) && guesses.length === 0 && !isTestFile(context.file, project.root);
  if (isExpected && candidates[0]) isMissed?.(name.replace(`${project.root}/`, ""));
  return undefined;
}

/** `given or DEFAULT`: of the paths that branches leave, the one that is a file of the workspace. */
function findChosenFile(path: string, span: Span, context: RunContext): ReturnType<typeof findFile> {
  const outside = context.service(Outside);
  if (!isSymbolic(path) || !outside.trusts("default")) return undefined;
  const all = outside.choicesOf(path).flatMap((choice) => findFile(choice, span, context) ?? []);
  const [found, other] = uniqueBy(all, ({ file }) => file);
  if (!found || other) return undefined;
  const text = `the job loads \`${posix.relative(context.service(Runtime).project.root, found.file)}\``;
  return { ...found, guesses: [{ kind: "default", text }] };
}

/** The workspace's config files or queries that a pattern such as `tables/*.yaml` matches, as the pattern spells them. */
export function filesMatching(pattern: Str, span: Span, context: RunContext): Str[] | undefined {
  const outside = context.service(Outside);
  const { name, guesses } = outside.resolve(pattern.value.replace(`${workingFolder(span, context).value}/`, ""));
  const [folder, glob] = [posix.dirname(name), posix.basename(name)];
  if (isSymbolic(name) || !CHECKED_IN.test(name) || /[*?[]/.test(folder) || /[?[]/.test(glob)) return undefined;
  const wanted = glob.replaceAll("*", placeholder("", ""));
  for (const candidate of candidatesFor(name, span, context)) {
    const names = outside.host
      .list?.(posix.dirname(candidate))
      .filter((each) => !each.startsWith(".") && mayEqual(wanted, each));
    if (!names?.length) continue;
    outside.pick(guesses);
    return names.length > LIMITS.loopIterations
      ? undefined
      : names.map((each) => str(posix.join(folder, literalText(each))));
  }
  return undefined;
}

/** Whether a path names a config file or a query of the workspace. A default is no proof, since the code asks. */
export function isCheckedIn(path: string, span: Span, context: RunContext): boolean {
  return CHECKED_IN.test(path) && parametersIn(path).length === 0 && findFile(path, span, context) !== undefined;
}

/** The text of the workspace's file at a path. SQL is a string. */
export function readFile(path: Str, span: Span, context: RunContext): Str | FileText | undefined {
  const found =
    findFile(path.value, span, context, (name) => context.unreadFile(name, "missing", span)) ??
    findChosenFile(path.value, span, context);
  if (!found) return undefined;
  const { file, text, isSource, guesses } = found;
  context.service(Outside).pick(guesses);
  const pieces = [{ offset: 0, length: text.length, span: { file, start: 0, end: text.length, isOutside: !isSource } }];
  const content: Str = { kind: "str", value: literalText(text).replace(/^\uFEFF/, " "), pieces };
  const isSql = SQL_FILE.test(file) || (/\.(?:txt|j2|jinja2?)$/.test(file) && SQL_START.test(text));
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
