import { spanKey } from "../base/span.ts";
import { pythonUdf } from "../catalyst/expressions/build.ts";
import type { Expression, PythonUdf } from "../catalyst/trees/expression.ts";
import { STRING } from "../catalyst/types.ts";
import { argument, type Call, valueAt } from "../python/call.ts";
import { drawOf } from "../python/draws.ts";
import { PyFunction } from "../python/functions.ts";
import { Builtin, PyObject, stringOf, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { columnOf, flagArgument, schemaOf } from "./arguments.ts";
import { Column } from "./column.ts";
import { typeOf } from "./types.ts";

/** A Python function that Spark calls on the rows of a frame. */
export class Udf extends PyObject {
  /** What it was made from is unknown, and proves to be a return type if it is applied to a function. */
  asDecorator: ((fn: PyFunction) => Udf) | undefined;

  constructor(
    readonly name: string,
    /** The declared return type. */
    readonly returns: Value | undefined,
    private readonly flavor: PythonUdf["flavor"],
    private readonly code: Pick<PythonUdf, "definition" | "draws"> = {},
    private deterministic = true,
  ) {
    super();
  }

  override call(call: Call, context: Context): Value {
    const values = call.args.map(({ value }) => value);
    if (this.asDecorator && values[0] instanceof PyFunction) return this.asDecorator(values[0]);
    return Column.from(values, call.span, context, () => this.appliedTo(values.map(columnOf)));
  }

  appliedTo(inputs: readonly Expression[]): Expression {
    const type = this.returns ? typeOf(this.returns) : STRING;
    return { ...pythonUdf(this.name, inputs, type, this.flavor, this.deterministic), ...this.code };
  }

  renamed(name: string): Udf {
    return new Udf(name, this.returns, this.flavor, this.code, this.deterministic);
  }

  override method(call: Call): Value | undefined {
    if (call.name !== "asNondeterministic") return undefined;
    this.deterministic = false;
    return this;
  }
}

export function functionName(fn: Value | undefined): string {
  if (fn?.kind === "unknown") return fn.label;
  return fn instanceof PyFunction || fn instanceof Builtin || fn instanceof Udf ? fn.name : "<function>";
}

/** `udf(f, type)`, or `udf(type)` as a decorator; the same for `pandas_udf` and `arrow_udf`. */
export function makeUdf(maker: string, call: Call): Value {
  const first = argument(call, 0, "f")?.value;
  const isDecorator = !first || schemaOf(first) !== undefined;
  const declared = isDecorator ? (first ?? valueAt(call, -1, "returnType")) : valueAt(call, 1, "returnType");
  const wrap = (fn: Value | undefined, returns = declared) => {
    // Its body works on Python values, so it holds no frames.
    if (fn instanceof PyFunction) fn.env.activation.runtime.markEntered(fn);
    return new Udf(
      functionName(fn),
      returns,
      flavorOf(maker, fn, call),
      fn instanceof PyFunction ? { definition: spanKey(fn.span), draws: drawOf(fn) } : undefined,
    );
  };
  if (isDecorator) return new Builtin(maker, (use) => wrap(valueAt(use, 0)));
  const udf = wrap(first);
  if (stringOf(first) !== undefined) udf.asDecorator = (fn) => wrap(fn, first);
  return udf;
}

function flavorOf(maker: string, fn: Value | undefined, call: Call): PythonUdf["flavor"] {
  if (maker === "udf") {
    const arrow = flagArgument(call, -1, "useArrow");
    return arrow === undefined ? "default" : arrow ? "arrowRows" : "pickled";
  }
  const declared = call.args.some(({ value }) => value.kind === "unknown" && value.label.endsWith("GROUPED_AGG"));
  const hint = fn instanceof PyFunction ? fn.returns : undefined;
  return declared || (hint !== undefined && !/Series|DataFrame|Iterator|Array/.test(hint)) ? "aggregate" : "arrow";
}
