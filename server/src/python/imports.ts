import type { Span } from "../base/span.ts";
import { posix } from "node:path";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { SimpleStatement } from "../syntax/python/ast.ts";
import { bind } from "../syntax/python/binder.ts";
import { isSqlFile } from "../syntax/python/cells.ts";
import type { Range } from "../syntax/python/scanner.ts";
import type { Source } from "../syntax/source.ts";
import { Modules, type Project, PyModule } from "./modules.ts";
import type { Activation } from "./runtime.ts";
import { type Lazy, Scope } from "./scope.ts";
import { unknown, type Value } from "./values.ts";

/** Imports may form a cycle, in which a name is asked for while it is being worked out. */
function lazily(name: string, find: () => Value): Lazy {
  let value: Value | undefined;
  return () => {
    if (value) return value;
    value = unknown(name, name);
    return (value = find());
  };
}

export function runImport(
  node: SimpleStatement & { kind: "import" | "from" },
  { context, scope, module }: Activation,
): void {
  const modules = context.service(Modules);
  const { file } = module.source;
  if (node.kind === "import") {
    for (const { name, alias } of node.names) {
      const bound = alias ?? name.replace(/\..*/, "");
      modules.run({ module: name }, file);
      if (!alias) modules.announce(name, file);
      scope.set(
        bound,
        lazily(name, () => modules.named(alias ? name : bound, file)),
      );
    }
    return;
  }
  const imported = modules.find(node.module, file);
  // A package's members may be modules of their own.
  const isPackage = imported?.source.file.endsWith("/__init__.py") ?? true;
  for (const { name } of node.names.slice(0, isPackage ? undefined : 1))
    modules.run({ module: node.module, member: name }, file);
  for (const { name, alias } of node.names) {
    if (name === "*") {
      module.stars.push(lazily(node.module, () => modules.named(node.module, file)));
      if (imported) overrideNames(imported, scope, context);
      else if (isOutOfSight(modules.named(node.module, file))) forgetConstants(scope, { ...node, file });
    } else {
      const member = lazily(name, () => modules.member(node.module, name, file));
      imported?.importers.push(member);
      scope.set(alias ?? name, member);
    }
  }
}

const isOutOfSight = (module: Value): boolean => module.kind === "unknown" && !module.nature;

function forgetConstants(scope: Scope, { file, start, end }: Span): void {
  for (const [name, value] of scope.values())
    if ("value" in value && !name.startsWith("_")) scope.forget(name, { file, start, end });
}

/** A star import replaces the names that are already bound, as local settings do their defaults. */
function overrideNames(imported: PyModule, scope: Scope, context: RunContext): void {
  for (const [name, how] of bind(imported.source).variables) {
    const value = how !== "import" && !name.startsWith("_") && scope.has(name) && imported.exported(name, context);
    if (value) scope.set(name, value);
  }
}

class RunningNotebooks {
  readonly files = new Set<string>();
}

/**
 * A path that does not lead there from the notebook is one in the platform's workspace, which holds the repository at
 * some depth. On Fabric and Synapse it is a notebook's name.
 */
function notebookAt(path: string, from: string, project: Project): Source | undefined {
  const endings = ["", ".py", ".ipynb", ".Notebook/notebook-content.py"];
  const at = (target: string) => endings.map((ending) => project.source(target + ending)).find(Boolean);
  const beside = at(posix.join(path.startsWith("/") ? project.root : posix.dirname(from), path));
  if (beside || path.startsWith(".")) return beside;
  const parts = path.split("/").filter(Boolean);
  const name = parts.at(-1) ?? "";
  const folders = endings.flatMap((ending) => [...(project.foldersWith?.(name + ending.replace(/\/.*/, "")) ?? [])]);
  let found = [...new Set(folders)].filter((folder) => at(`${folder}/${name}`));
  for (let depth = 2; found.length > 1 && depth <= parts.length; depth++)
    found = found.filter((folder) => `${folder}/${name}`.endsWith(`/${parts.slice(-depth).join("/")}`));
  return found.length === 1 ? at(`${found[0]}/${name}`) : undefined;
}

/** `%run path`: the other notebook's statements run among this one's variables. */
export function runNotebook(
  { path, start, end }: Range & { path: string },
  { context, module, runtime }: Activation,
): void {
  const running = context.service(RunningNotebooks).files;
  const source = notebookAt(path, module.source.file, runtime.project);
  if (source && (source.file === context.file || running.has(source.file))) return;
  if (!source || isSqlFile(source.file) || running.size >= LIMITS.callDepth || runtime.steps > LIMITS.steps)
    return context.unseenCode({ file: module.source.file, start, end });
  const other = new PyModule(source, context, module.stars, module.scope);
  running.add(source.file);
  try {
    context.quietly(() => other.execute(context));
  } finally {
    running.delete(source.file);
  }
}
