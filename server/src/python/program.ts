import type { RunContext } from "../base/run-context.ts";
import { words } from "../base/words.ts";
import type { Work } from "../base/work.ts";
import { bind } from "../syntax/python/binder.ts";
import type { Source } from "../syntax/source.ts";
import { runEntryPoints } from "./entry-points.ts";
import type { Library } from "./library.ts";
import { Modules, type Project } from "./modules.ts";
import { Runtime } from "./runtime.ts";

/** A run may be paused between top-level statements and entry points, once it has taken this many steps. */
const STEPS_AT_A_TIME = 100;

const IMPORTS_BY_NAME = words("import_module(");

/** Interprets one file: its top level, and then the functions that it never calls. */
export function* runProgram(source: Source, project: Project, library: Library, context: RunContext): Work {
  const runtime = context.provide(new Runtime(context, project, library));
  let pausedAt = 0;
  for (const _ of runCode(source, library, context)) {
    if (runtime.steps - pausedAt < STEPS_AT_A_TIME) continue;
    pausedAt = runtime.steps;
    yield;
  }
}

function* runCode(source: Source, library: Library, context: RunContext): Work {
  const modules = context.service(Modules);
  const module = modules.of(source);
  const isScript = !source.cells && source.file.endsWith(".py");
  if (isScript && module.isTest && !bind(source).mentions(library.checkedCalls)) return;
  const isUser = library.mayBeUsedIn(source);
  // A script that never names the library may still drive a module that does.
  if (!isUser && !bind(source).mentions(IMPORTS_BY_NAME) && !modules.imports.reachesLibrary(source.file)) return;
  yield* module.executing(context);
  library.callRegistered?.();
  const needed = module.isTest ? library.checkedCalls : isUser ? undefined : namesOfUsers(source, modules, library);
  if (needed?.size !== 0) yield* runEntryPoints(context, needed);
}

/** The names that a file imports from modules that use the library, or from their packages. */
function namesOfUsers(source: Source, { paths, imports }: Modules, library: Library): Set<string> {
  const isUser = (other: Source | undefined) =>
    other && (other.file.endsWith("/__init__.py") ? imports.reachesLibrary(other.file) : library.isUsedIn(other));
  const all = [...bind(source).all()].flatMap((scope) => scope.imports);
  return new Set(
    all.flatMap((each) => (each.as !== "*" && isUser(paths.runBy(each, source.file).at(-1)) ? each.as : [])),
  );
}
