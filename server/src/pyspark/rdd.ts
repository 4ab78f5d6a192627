import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import { type Call, valueAt } from "../python/call.ts";
import { fresh } from "../python/unknowns.ts";
import { PyObject, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { frameOf } from "./evidence.ts";
import { frameValue } from "./frame-value.ts";
import { localFrame } from "./local-data.ts";

const ACTIONS =
  /^(?:collect|count|take|first$|top$|reduce$|fold$|aggregate$|sum$|m(?:ax|in|ean)$|get|is[A-Z]|lookup$|foreach|save)/;

/** An RDD. It has a `join` and a `repartition` of its own, which Catalyst never sees. */
export class Rdd extends PyObject {
  constructor(
    /** The list or frame that it was made from, while no transformation has changed it. */
    readonly data?: Value,
    /** The frame that it is computed from. */
    readonly reads?: LogicalPlan,
  ) {
    super();
  }

  override method(call: Call, context: Context): Value {
    if (call.name === "toDF") return frameValue(localFrame(this, valueAt(call, 0, "schema"), call, context));
    const frame =
      call.name === "getNumPartitions" && this.data?.kind === "handle" && frameOf(this.data, call.origin, context);
    if (frame) context.query("explain", frame.plan, call.origin, call.name);
    return ACTIONS.test(call.name)
      ? fresh(`${call.name}()`, call.span, context, "plain")
      : new Rdd(undefined, /checkpoint/i.test(call.name) ? undefined : this.reads);
  }

  override mergeWith(other: PyObject): Value | undefined {
    return other instanceof Rdd ? new Rdd() : undefined;
  }
}
