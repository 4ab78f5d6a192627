import { posix } from "node:path";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { display, isSymbolic } from "../base/symbolic.ts";
import { type Call, positionalValues, valueAt } from "./call.ts";
import { listOf, tupleOf } from "./containers.ts";
import { pathAt, presenceOf } from "./files.ts";
import { mergeValues } from "./merge.ts";
import { filesMatching } from "./find-files.ts";
import { openFile, readFile } from "./open-files.ts";
import { libraryOf } from "./runtime.ts";
import { joinPath, type Printable, substring, textOf, unknownText } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { bool, Builtin, PyObject, type Str, str, unknown, type Value } from "./values.ts";

export const ABSOLUTE = /^(?:\/|[A-Za-z]:)/;
const WORKING_FOLDER = unknown("os.getcwd()", "os.getcwd()", "plain");

export function workingFolder(span: Span, context: RunContext): Str {
  return textOf(WORKING_FOLDER, span, context);
}

export function joinValues(values: readonly Value[], span: Span, context: RunContext): Str {
  return joinPath(
    values.map((value) => textOf(value, span, context)),
    span,
    context,
  );
}

/** `os.path.abspath`. A path that starts with an unknown part is left as it is. */
export function absolutePath(path: Str, span: Span, context: RunContext): Str {
  if (path.value.startsWith("\uFDD0")) return path;
  if (!ABSOLUTE.test(path.value)) return joinPath([workingFolder(span, context), path], span, context);
  return isSymbolic(path.value) ? path : str(posix.normalize(path.value));
}

export function parentPath({ value }: Str, span: Span, context: RunContext): Str {
  const slash = value.lastIndexOf("/");
  return isSymbolic(value.slice(slash + 1)) || value.lastIndexOf("\uFDD2") > slash
    ? unknownText("folder", span, context)
    : str(value.slice(0, slash === 0 ? 1 : Math.max(slash, 0)));
}

export function pathClass(): Builtin {
  const type = new Builtin(
    "pathlib.Path",
    (call, context) => new PyPath(joinValues(positionalValues(call), call.span, context)),
  );
  type.method = ({ name, span }, context) => (name === "cwd" ? new PyPath(workingFolder(span, context)) : undefined);
  return type;
}

/** `pathlib.Path` */
export class PyPath extends PyObject implements Printable {
  private readonly path: Str;

  constructor(path: Str) {
    super();
    const end = path.value.search(/(?<=[^/])\/+$/);
    this.path = end < 0 ? path : substring(path, 0, end);
  }

  text(): Str {
    return this.path;
  }

  override mergeWith(other: PyObject, at: Span, context: RunContext): Value | undefined {
    if (!(other instanceof PyPath)) return undefined;
    const { label, identity } = fresh([this, other].map(({ path }) => display(path.value)).join(" or "), at, context);
    return new PyPath(textOf(mergeValues(this.path, other.path, { label, identity, at }, context), at, context));
  }

  override operate(
    operator: string,
    other: Value | undefined,
    reflected: boolean,
    span: Span,
    context: RunContext,
  ): Value | undefined {
    return operator === "/" && other
      ? new PyPath(joinValues(reflected ? [other, this] : [this, other], span, context))
      : undefined;
  }

  override method(call: Call, context: RunContext): Value {
    const { name, span } = call;
    if (name === "joinpath") return new PyPath(joinValues([this, ...positionalValues(call)], span, context));
    if (name === "resolve" || name === "absolute") return new PyPath(absolutePath(this.path, span, context));
    if (name === "exists" || name === "is_dir" || name === "is_file")
      return presenceOf(this.path.value, `${name}()`, span, context);
    if (name === "open") return openFile(this.path, valueAt(call, 0, "mode"), span, context);
    if (name.startsWith("write_")) return openFile(this.path, str("w"), span, context);
    const text = name.startsWith("read_") ? readFile(this.path, span, context) : undefined;
    if (text) return text;
    const matches =
      name === "glob" && filesMatching(joinValues([this, ...positionalValues(call)], span, context), span, context);
    if (matches)
      return listOf(
        matches.map((path) => new PyPath(path)),
        context,
      );
    if (name === "expanduser") return this;
    if (name === "is_absolute" && !this.path.value.startsWith("\uFDD0")) return bool(ABSOLUTE.test(this.path.value));
    if (name === "with_name")
      return new PyPath(joinValues([parentPath(this.path, span, context), ...positionalValues(call)], span, context));
    if (name === "rename" || name === "replace")
      libraryOf(context).folders.move(this.path.value, pathAt(call, 0, "target", context), call.span);
    return name === "as_posix" ? this.path : fresh(`${name}()`, span, context, "foreign");
  }

  override attribute(name: string, span: Span, context: RunContext): Value | undefined {
    if (name === "parent") return new PyPath(parentPath(this.path, span, context));
    if (isSymbolic(this.path.value)) return undefined;
    if (name === "parents") {
      const parents: PyPath[] = [];
      for (let path = this.path.value; path !== posix.dirname(path);)
        parents.push(new PyPath(str((path = posix.dirname(path)))));
      return tupleOf(parents, context);
    }
    const { base, name: stem } = posix.parse(this.path.value);
    return name === "name" ? str(base) : name === "stem" ? str(stem) : undefined;
  }
}
