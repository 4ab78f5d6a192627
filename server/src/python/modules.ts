import { posix } from "node:path";
import { remember } from "../base/collections.ts";
import { BEFORE_ALL } from "../base/journal.ts";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { finish, type Work } from "../base/work.ts";
import { bind } from "../syntax/python/binder.ts";
import type { Import } from "../syntax/python/line-names.ts";
import { parseModule } from "../syntax/python/module.ts";
import type { Source } from "../syntax/source.ts";
import { builtinNamed } from "./builtins.ts";
import { asImport, runDeferring } from "./deferred.ts";
import { ImportGraph, type Imports } from "./import-graph.ts";
import { type ImportHead, importHeadOf } from "./import-head.ts";
import { memberPath, type ModuleFiles, ModulePaths } from "./module-paths.ts";
import { activate, libraryOf, Runtime } from "./runtime.ts";
import { Scope } from "./scope.ts";
import { runStatement } from "./statements.ts";
import { libraryValue } from "./stdlib.ts";
import { isTestFile } from "./test-files.ts";
import { named } from "./unknowns.ts";
import { isSequence, PyObject, str, unknown, type Value } from "./values.ts";

export interface Project extends ModuleFiles {
  /** Those of the workspace. Without them, a run works them out for itself. */
  readonly imports?: Imports;
}

/** What `from module import *` can take names from. */
export interface Exporter {
  exported(name: string, context: RunContext): Value | undefined;
}

export function isExporter(value: Value): value is Value & Exporter {
  return value.kind === "object" && "exported" in value;
}

/** A file of the workspace. Its top level runs when one of its names is first needed. */
export class PyModule extends PyObject implements Exporter {
  readonly scope: Scope;
  readonly isTest: boolean;
  #started = false;
  #searching = false;
  #isLoaded = false;
  /** Its definitions that have not run yet, and the defaults of its functions. */
  readonly waiting: (() => unknown)[] = [];
  /** The variables of other modules that are to hold what it has now. */
  readonly importers: (() => unknown)[] = [];

  constructor(
    readonly source: Source,
    context: RunContext,
    /** The modules of its star imports. `%run` shares them, and the scope, with the notebook that it runs. */
    readonly stars: (() => Value)[] = [],
    scope?: Scope,
  ) {
    super();
    this.scope = scope ?? new Scope(context, undefined, BEFORE_ALL);
    this.isTest = isTestFile(source.file, context.service(Runtime).project.root);
  }

  /** Runs each top-level statement, even past one that raises, as a notebook's user would. */
  execute(context: RunContext): void {
    finish(this.executing(context));
  }

  *executing(context: RunContext): Work {
    this.#started = true;
    const activation = activate(context, this, this.scope);
    for (const statement of parseModule(this.source).body) {
      runStatement(statement, activation);
      yield;
    }
  }

  /** Imports it, once. */
  load(context: RunContext): void {
    if (this.#started) return;
    this.#started = true;
    const acting = context.service(Modules).imports.actingStatements(this.source.file);
    asImport(context, () => runDeferring(activate(context, this, this.scope), acting));
    this.#isLoaded = true;
  }

  /** Call it before one of its variables changes. */
  settle(): void {
    for (const work of [...this.waiting.splice(0), ...(this.#isLoaded ? this.importers.splice(0) : [])]) work();
  }

  exported(name: string, context: RunContext): Value | undefined {
    this.load(context);
    const value = this.scope.own(name) ?? this.starred(name, context);
    const contents = value?.kind === "dict" ? value.entries : isSequence(value) ? value.items : undefined;
    if (contents) contents.beforeSet ??= () => context.service(Modules).settleImportersOf(this);
    return value;
  }

  override attribute(name: string, _: unknown, context: RunContext): Value {
    const { file } = this.source;
    // A submodule is found without running its package's `__init__`, unless that binds the same name.
    const modules = context.service(Modules);
    const source = file.endsWith("/__init__.py") ? modules.paths.at(`${posix.dirname(file)}/${name}`) : undefined;
    const submodule = source && modules.of(source);
    if (submodule && !bind(this.source).variables.has(name)) return submodule;
    return this.exported(name, context) ?? submodule ?? unknown(name, `${file}:${name}`);
  }

  override setAttribute(name: string, value: Value | undefined, _: Span, context: RunContext): void {
    this.load(context);
    this.settle();
    context.service(Modules).settleImportersOf(this);
    this.scope.set(name, value && named(value, name));
  }

  private starred(name: string, context: RunContext): Value | undefined {
    if (this.#searching) return undefined;
    this.#searching = true;
    try {
      for (const star of this.stars.toReversed()) {
        const module = star();
        const value = isExporter(module) ? module.exported(name, context) : undefined;
        if (value) return value;
      }
      return undefined;
    } finally {
      this.#searching = false;
    }
  }

  /** A global that no statement of the module has bound. */
  unbound(name: string, context: RunContext): Value {
    const { file } = this.source;
    if (name === "__name__") return str(file === context.file ? "__main__" : posix.basename(file, ".py"));
    if (name === "__file__") return str(file);
    return (
      this.starred(name, context) ??
      builtinNamed(name) ??
      libraryOf(context).global(name, this.source) ??
      unknown(name, `${file}:${name}`)
    );
  }
}

/** A package with no `__init__.py`, or one from outside the workspace: its name says what its members may be. */
class Namespace extends PyObject {
  constructor(
    private readonly dotted: string,
    private readonly from: string,
  ) {
    super();
  }

  override attribute(name: string, _: unknown, context: RunContext): Value {
    return context.service(Modules).member(this.dotted, name, this.from);
  }
}

/** Finds the modules of one run. */
export class Modules {
  readonly #byFile = new Map<string, PyModule>();
  /** The dotted names that `import a.b.c` has shown to be packages of the workspace. */
  readonly #packages = new Set<string>();
  /** Those that Python would have run by now. */
  readonly #imported = new Set<Source>();
  /** What the modules that could not wait have taken, and the steps before the outermost one in progress. */
  #steps = 0;
  #runningSince: number | undefined;
  readonly paths: ModulePaths;
  readonly imports: Imports;

  constructor(private readonly context: RunContext) {
    const { project, library } = context.service(Runtime);
    const heads = new Map<string, ImportHead>();
    const headOf = (file: string) =>
      remember(heads, file, () => importHeadOf(project.source(file) ?? { file, text: "" }, library));
    this.paths = new ModulePaths(project, library.packages);
    this.imports = project.imports ?? new ImportGraph(this.paths, headOf);
  }

  of(source: Source): PyModule {
    let module = this.#byFile.get(source.file);
    if (!module) this.#byFile.set(source.file, (module = new PyModule(source, this.context)));
    return module;
  }

  /** The workspace's module of a dotted name, which starts with dots if it is relative to the file `from`. */
  find(dotted: string, from: string): PyModule | undefined {
    const source = this.paths.find(dotted, from);
    return source && this.of(source);
  }

  /** Runs those of the modules behind an import that cannot wait until one of their names is needed. */
  run(imported: Pick<Import, "module" | "member">, from: string): void {
    const { context } = this;
    const runtime = context.service(Runtime);
    const isOutermost = this.#runningSince === undefined;
    const since = (this.#runningSince ??= runtime.steps);
    const mayRun = () => this.#steps + runtime.steps - since < LIMITS.importSteps;
    try {
      for (const named of this.paths.runBy(imported, from)) {
        this.#imported.add(named);
        for (const file of mayRun() ? this.imports.actingModules(named.file) : []) {
          const source = mayRun() && runtime.project.source(file);
          if (source) this.of(source).load(context);
        }
        if (!mayRun() && runtime.library.isSetUpIn(bind(named))) this.of(named).load(context);
      }
    } finally {
      if (isOutermost) [this.#steps, this.#runningSince] = [this.#steps + runtime.steps - since, undefined];
    }
  }

  /** Something of a module's is about to change. What others compute from it on import must not see that. */
  settleImportersOf({ source: changed }: PyModule): void {
    if (this.#runningSince !== undefined) return;
    for (const source of this.#imported) {
      const isImporter = bind(source).imports.some((each) => this.paths.runBy(each, source.file).at(-1) === changed);
      if (!isImporter) continue;
      this.of(source).load(this.context);
      this.of(source).settle();
    }
  }

  /** What `import dotted` makes reachable under that name. */
  named(dotted: string, from: string): Value {
    return (
      this.find(dotted, from) ??
      (this.#packages.has(dotted) ? new Namespace(dotted, from) : libraryValue(dotted, this.context))
    );
  }

  /** Notes the packages on the way to a module, for `import a.b.c`. */
  announce(dotted: string, from: string): void {
    if (!dotted.includes(".") || !this.find(dotted, from)) return;
    for (let end = dotted.indexOf("."); end > 0; end = dotted.indexOf(".", end + 1))
      this.#packages.add(dotted.slice(0, end));
  }

  /** `from dotted import name` */
  member(dotted: string, name: string, from: string): Value {
    const module = this.find(dotted, from);
    const whole = memberPath(dotted, name);
    if (!module) return this.named(whole, from);
    return (
      (module.source.file === from ? this.find(whole, from) : undefined) ??
      module.attribute(name, undefined, this.context)
    );
  }
}
