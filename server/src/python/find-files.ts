// Which of the workspace's files a path in the code means.
import { posix } from "node:path";
import { uniqueBy } from "../base/collections.ts";
import { CONFIG_ENDINGS, DATA_ENDINGS, endsInOneOf } from "../base/file-endings.ts";
import { LIMITS } from "../base/limits.ts";
import { type Guess, Outside } from "../base/outside.ts";
import { parametersIn } from "../base/parameters.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { display, isSymbolic, literalText, placeholder, placeholdersIn } from "../base/symbolic.ts";
import { mayEqual } from "../base/wildcards.ts";
import { ABSOLUTE, workingFolder } from "./paths.ts";
import { Runtime } from "./runtime.ts";
import { isTestFile } from "./test-files.ts";
import { type Str, str } from "./values.ts";

export const SQL_FILE = /\.(?:sql|hql|ddl)(?:\.\w+)?$/i;
const isText = endsInOneOf([...CONFIG_ENDINGS, ...DATA_ENDINGS, "sql", "hql", "ddl", String.raw`env\.\w+`]);
/** Nothing makes these as the job runs, so one that is missing is worth a word. */
const CHECKED_IN = /\.(?:sql|hql|ya?ml|toml|ini|cfg|j2|jinja2?)$|conf.*\.json$/i;

/** The paths that the run has written to, whose checked-in text is out of date. */
export class WrittenFiles {
  readonly paths = new Set<string>();
}

interface Found {
  readonly file: string;
  readonly text: string;
  readonly isSource: boolean;
  readonly guesses: readonly Guess[];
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

/** A path from the working folder, with the defaults filled in. */
function resolved(path: string, span: Span, context: RunContext): ReturnType<Outside["resolve"]> {
  return context.service(Outside).resolve(path.replace(`${workingFolder(span, context).value}/`, ""));
}

/** The workspace's file at a path. `isMissed` is called with the name of one that should be there. */
export function findFile(
  path: string,
  span: Span,
  context: RunContext,
  isMissed?: (name: string) => void,
): Found | undefined {
  const outside = context.service(Outside);
  const { name, guesses } = resolved(path, span, context);
  if (isSymbolic(name) || name.includes("://") || !isText(name)) return undefined;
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
export function findChosenFile(path: string, span: Span, context: RunContext): Found | undefined {
  const outside = context.service(Outside);
  if (!isSymbolic(path) || !outside.trusts("default")) return undefined;
  const all = outside.choicesOf(path).flatMap((choice) => findFile(choice, span, context) ?? []);
  const [found, other] = uniqueBy(all, ({ file }) => file);
  if (!found || other) return undefined;
  return asGuess(found, context);
}

const PRODUCTION = ["prod", "production", "prd"];

/** `conf/{env}.yaml`, where nothing gives `env`: the one for production, if the workspace has that. */
export function findProductionFile(path: string, span: Span, context: RunContext): Found | undefined {
  const { name } = resolved(path, span, context);
  const holes = placeholdersIn(name).map(({ start, end }) => name.slice(start, end));
  const stage = holes.find((hole) => /env|stage|profile|target/i.test(display(hole)));
  if (!stage || !CHECKED_IN.test(name) || !context.service(Outside).trusts("default")) return undefined;
  const paths = PRODUCTION.map((each) => name.replaceAll(stage, each));
  const [found] = paths.flatMap((each) => findFile(each, span, context) ?? []);
  return found && asGuess(found, context);
}

/** Where a file that is sent along with a job, as by `--files`, tends to be kept. */
const CONFIG_FOLDERS = ["conf", "config", "configs", "resources"];

/** A job opens a copy of the file: `/opt/app/conf/job.yaml`, `{root}/conf/job.yaml` or `job.yaml` for `conf/job.yaml`. */
export function findCopiedFile(path: string, span: Span, context: RunContext): Found | undefined {
  const outside = context.service(Outside);
  const { root } = context.service(Runtime).project;
  const { name } = resolved(path, span, context);
  if (!outside.trusts("default") || name.startsWith(`${root}/`)) return undefined;
  if (context.service(WrittenFiles).paths.has(path) || isTestFile(context.file, root)) return undefined;
  const [found] = originalsOf(name).flatMap((each) => (CHECKED_IN.test(each) && findFile(each, span, context)) || []);
  return found && asGuess(found, context);
}

/** The relative paths that a copy may come from, the longest first. */
function originalsOf(path: string): string[] {
  const parts = path.split("/");
  if (parts.length === 1) return CONFIG_FOLDERS.map((folder) => `${folder}/${path}`);
  const start = parts.findLastIndex((part) => part === "" || part === ".." || isSymbolic(part)) + 1;
  return start === 0 ? [] : parts.slice(start, -1).map((_, i) => parts.slice(start + i).join("/"));
}

function asGuess(found: Found, context: RunContext): Found {
  const text = `the job loads \`${posix.relative(context.service(Runtime).project.root, found.file)}\``;
  return { ...found, guesses: [{ kind: "default", text }] };
}

/** The workspace's config files or queries that a pattern such as `tables/*.yaml` matches, as the pattern spells them. */
export function filesMatching(pattern: Str, span: Span, context: RunContext): Str[] | undefined {
  const outside = context.service(Outside);
  const { name, guesses } = resolved(pattern.value, span, context);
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
