// `jinja2`
import { posix } from "node:path";
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { Body } from "./builtins.ts";
import { type Call, keywords, valueAt } from "./call.ts";
import { updatedEntries } from "./container-methods.ts";
import { itemsOf, NO_ENTRIES } from "./containers.ts";
import { findFile } from "./find-files.ts";
import { contentOf, FileText, packageFolder, readFile } from "./open-files.ts";
import { joinValues } from "./paths.ts";
import { Runtime } from "./runtime.ts";
import { replaced } from "./strings.ts";
import { rendered } from "./templates.ts";
import { fresh } from "./unknowns.ts";
import { isSequence, NONE, PyObject, type Str, str, type Value } from "./values.ts";

class Template extends PyObject {
  constructor(
    private readonly content: Str | FileText,
    /** Its environment may give it further names. */
    private readonly hasGlobals = false,
    private readonly loader?: Loader,
  ) {
    super();
  }

  /** The parser knows no `include` or `import`. What a template imports is left unknown. */
  #whole(content: Str | FileText, span: Span, context: RunContext, depth = 0): Str {
    const text = content instanceof FileText ? content.content : content;
    const part = ([tag, name]: RegExpExecArray): Str => {
      if (name === undefined) return str("");
      const mayRead = depth < LIMITS.includeDepth && context.service(Runtime).hasBudget(span);
      const included = mayRead ? this.loader?.read(str(name), span, context) : undefined;
      context.service(Runtime).steps++;
      // A file that may hold secrets must not become SQL.
      if (!included || (included instanceof FileText && !(content instanceof FileText))) return str(tag);
      return this.#whole(included, span, context, depth + 1);
    };
    return replaced(
      text,
      /\{%-?\s*(?:include\s+["']([^"']+)["']|(?:import|from)\s[^%]*?)\s*-?%\}/g,
      part,
      span,
      context,
    );
  }

  override method(call: Call, context: RunContext): Value | undefined {
    if (call.name !== "render") return undefined;
    const { content } = this;
    const given = updatedEntries({ ...NO_ENTRIES, open: this.hasGlobals }, call, context);
    const source = this.#whole(content, call.span, context);
    const text = rendered(source, given, call.span, context);
    const file = content instanceof FileText ? content.file : content.pieces?.[0]?.span.file;
    if (text) return content instanceof FileText ? new FileText(content.file, text) : text;
    if (file && file !== call.span.file)
      context.unreadFile(posix.relative(context.service(Runtime).project.root, file), "Jinja", call.span);
    return fresh("render()", call.span, context, "plain");
  }
}

class Loader extends PyObject {
  constructor(private readonly folders: readonly Value[]) {
    super();
  }

  read(name: Value, span: Span, context: RunContext): Str | FileText | undefined {
    const paths = this.folders.map((folder) => joinValues([folder, name], span, context));
    const path = paths.find(({ value }) => findFile(value, span, context)) ?? paths[0];
    return path && readFile(path, span, context);
  }
}

class Environment extends PyObject {
  #hasGlobals = false;

  constructor(private readonly loader: Loader | undefined) {
    super();
  }

  override attribute(name: string): undefined {
    if (name === "globals") this.#hasGlobals = true;
  }

  override method(call: Call, context: RunContext): Value | undefined {
    const first = valueAt(call, 0, "name", "source") ?? NONE;
    const content =
      call.name === "get_template"
        ? this.loader?.read(first, call.span, context)
        : call.name === "from_string" && contentOf(first);
    return content ? new Template(content, this.#hasGlobals, this.loader) : undefined;
  }
}

const hasOwnSyntax = (call: Call) => keywords(call).some(({ keyword }) => /_(?:string|prefix)$/.test(keyword));

export const jinjaLibrary = (): Record<string, Body> => ({
  "jinja2.Template": (call) => {
    const content = contentOf(valueAt(call, 0, "source"));
    return content && !hasOwnSyntax(call) ? new Template(content) : undefined;
  },
  "jinja2.Environment jinja2.sandbox.SandboxedEnvironment": (call) => {
    const loader = valueAt(call, -1, "loader");
    return hasOwnSyntax(call) ? undefined : new Environment(loader instanceof Loader ? loader : undefined);
  },
  "jinja2.FileSystemLoader": (call, context) => {
    const given = valueAt(call, 0, "searchpath");
    return given && new Loader(isSequence(given) ? itemsOf(given, call.span, context).values : [given]);
  },
  "jinja2.PackageLoader": (call, context) => {
    const folder = packageFolder(valueAt(call, 0, "package_name"), call.span, context);
    return new Loader([joinValues([folder, valueAt(call, 1, "package_path") ?? str("templates")], call.span, context)]);
  },
});
