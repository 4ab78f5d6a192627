import type { Cell } from "../base/journal.ts";
import type { Span } from "../base/span.ts";
import { type Count, foldName } from "../base/symbolic.ts";
import { mergeBranches } from "../catalyst/analyzer/branches.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import { call as callOf } from "../catalyst/expressions/build.ts";
import { isGenerator } from "../catalyst/expressions/properties.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { choicesOf } from "../python/alternatives.ts";
import { argument, type Call, keywords, valueAt } from "../python/call.ts";
import { orNone } from "../python/merge.ts";
import { textOf } from "../python/strings.ts";
import { fresh } from "../python/unknowns.ts";
import {
  amended,
  Builtin,
  countOf,
  isSequence,
  NONE,
  PyObject,
  type Str,
  stringOf,
  type Value,
} from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { readTable } from "../session/read.ts";
import { RegisteredUdfs } from "../session/udfs.ts";
import { isQuery, runSql } from "../sql/index.ts";
import { literalOf, textArgument, valueOf } from "./arguments.ts";
import { Catalog } from "./catalog-object.ts";
import { Builder, RuntimeConfig, SparkConf, sparkVersion } from "./configuration.ts";
import { frameMethod } from "./dataframe.ts";
import { frameOf } from "./evidence.ts";
import { DataFrame, frameValue } from "./frame-value.ts";
import { localFrame } from "./local-data.ts";
import { Rdd } from "./rdd.ts";
import { Reader } from "./reader.ts";
import { sqlText } from "./sql-text.ts";
import { Udf } from "./udf.ts";

/** A session. The run's first is its service, by whichever name the code reaches it. It also serves as `SQLContext`. */
export class SparkSession extends PyObject {
  override mayBeNone = false;
  private readonly stopped: Cell<boolean>;

  constructor(
    context: Context,
    private readonly settings = context.sessions.first,
  ) {
    super();
    this.stopped = context.cell(false, (a, b) => a && b);
  }

  /** A session that is made after `stop()` has none of the old one's settings. */
  start(context: Context): void {
    context.sessions.current = this.settings;
    if (!this.stopped.get()) return;
    this.stopped.set(false);
    context.settings = context.host.settings;
    context.sessions.built.set(context.host.settings);
    context.uncache();
    context.variables.set(new Map());
  }

  override escape(span: Span, context: Context): void {
    context.sessions.current = this.settings;
    context.unseenCode(span);
  }

  override attribute(name: string, span: Span, context: Context): Value | undefined {
    context.sessions.current = this.settings;
    switch (name) {
      case "read":
      case "readStream":
        return new Reader(span, name === "readStream", context);
      case "conf":
        return new RuntimeConfig();
      case "version":
        return sparkVersion(context);
      case "catalog":
        return new Catalog();
      case "builder":
        return new Builder(context);
      case "sparkContext":
      case "_sc":
        return new SparkContext();
      case "sparkSession":
        return this;
      case "_jvm":
      case "_jsc":
      case "_jsparkSession":
        return new SparkContext().attribute(name, span, context);
      case "udf":
        return new UdfRegistry();
      case "tvf":
        return new TableFunctions();
      case "sql":
      case "table":
      case "createDataFrame":
        return new Builtin(name, (call) => this.method({ ...call, name }, context));
      default:
        return undefined;
    }
  }

  override method(call: Call, context: Context): Value | undefined {
    context.sessions.current = this.settings;
    switch (call.name) {
      case "table": {
        const name = argument(call, 0, "tableName");
        return (
          name &&
          frameValue(
            readTable(context, { value: textOf(name.value, name.span, context).value, span: name.span }, call.origin),
          )
        );
      }
      case "sql":
        return sql(call, context);
      case "range":
        return frameValue(range(call, context));
      case "createDataFrame": {
        const data = valueAt(call, 0, "data");
        return frameValue(localFrame(data instanceof Rdd ? data : { data }, valueAt(call, 1, "schema"), call, context));
      }
      case "setConf":
      case "getConf":
        return new RuntimeConfig().method(call, context);
      case "cacheTable":
      case "uncacheTable":
      case "clearCache":
      case "dropTempTable":
      case "tableNames":
        return new Catalog().method(call, context);
      case "registerDataFrameAsTable": {
        const frame = frameOf(valueAt(call, 0, "df") ?? NONE, call.origin, context);
        return frame && frameMethod(frame, { ...call, name: "createTempView", args: call.args.slice(1) }, context);
      }
      case "stop":
        context.service(SparkSession).stopped.set(true);
        return NONE;
      case "getActiveSession":
        return orNone(this);
      case "newSession":
        return new SparkSession(context, context.sessions.another());
      case "active":
        return this;
      default:
        return undefined;
    }
  }
}

function sql(call: Call, context: Context): Value | undefined {
  const query = argument(call, 0, "sqlQuery");
  if (!query) return undefined;
  const given = valueAt(call, 1, "args");
  const args = new Map<string | number, Expression>();
  if (isSequence(given)) given.items.get().values.forEach((value, i) => args.set(i, literalOf(value)));
  if (given?.kind === "dict")
    for (const [key, value] of given.entries.get().pairs.values()) args.set(stringOf(key) ?? "", literalOf(value));
  const named = keywords(call).filter(({ keyword }) => keyword !== "args" && keyword !== "sqlQuery");
  const text = textOf(query.value, query.span, context);
  const isRelation = (name: string) =>
    new RegExp(String.raw`\b(?:from|join)\s+\{${name.replace(/\W/g, "")}\}`, "i").test(text.value);
  const fields = new Map(
    named.map(({ keyword, value }) => [
      keyword,
      ((value instanceof DataFrame || isRelation(keyword)) && frameOf(value, call.origin, context)) || literalOf(value),
    ]),
  );
  const bindings = { args, fields: named.length > 0 ? fields : undefined };
  const run = (choice: Str) => runSql(context, sqlText(choice, query.span), bindings);
  const choices = choicesOf(query.value, context).map((choice) => textOf(choice, query.span, context));
  // Some of the texts may never come about, so a statement that could be refused for one of them is left as it is.
  if (choices.length === 1 || !choices.every(({ value }) => isQuery(value))) return frameValue(run(text));
  const frames = choices.map((choice) => context.made(run(choice), call.origin));
  return frameValue(frames.reduce((a, b) => mergeBranches(a, b, call.origin)));
}

function range(call: Call, context: Context): Frame {
  const whole = (position: number, name: string): Count | undefined => {
    const value = valueAt(call, position, name);
    if (value?.kind === "float" && Number.isFinite(value.value)) return Math.trunc(value.value);
    return value && (countOf(value) ?? stringOf(fresh(name, call.span, context)));
  };
  const [first = 0, second] = [whole(0, "start"), whole(1, "end")];
  const bounds = { start: second === undefined ? 0 : first, end: second ?? first, step: whole(2, "step") || 1 };
  return Frame.range(context, bounds, whole(3, "numPartitions"), call.origin);
}

/** `spark.tvf` */
class TableFunctions extends PyObject {
  override method(call: Call, context: Context): Value {
    const { name, origin } = call;
    if (name === "range") return frameValue(range(call, context));
    const generator = callOf(
      name,
      call.args.map(({ value }) => valueOf(value)),
    );
    if (!isGenerator(generator)) return frameValue(Frame.unknown(context, `${name}()`, origin));
    return frameValue(Frame.oneRow(context, origin).select([generator], origin));
  }
}

/** `spark.udf` */
class UdfRegistry extends PyObject {
  override method(call: Call, context: Context): Value | undefined {
    if (call.name !== "register") return undefined;
    const [name = "udf", fn] = [textArgument(call, 0, "name"), valueAt(call, 1, "f")];
    const udf = fn instanceof Udf ? fn.renamed(name) : new Udf(name, valueAt(call, 2, "returnType"), "default");
    context.service(RegisteredUdfs).byName.set(foldName(name), udf);
    return udf;
  }
}

/** The class and its instance alike: calling it, or its `getOrCreate`, applies a `SparkConf`. */
export class SparkContext extends PyObject {
  override call(call: Call, context: Context): Value {
    for (const { value } of call.args) if (value instanceof SparkConf) value.apply(context);
    return this;
  }

  override method(call: Call, context: Context): Value {
    if (call.name === "getOrCreate") return this.call(call, context);
    if (call.name === "getConf") return new SparkConf(context);
    if (call.name === "setSystemProperty") return new RuntimeConfig().method({ ...call, name: "set" }, context) ?? NONE;
    if (call.name === "parallelize") return new Rdd(valueAt(call, 0, "c"));
    return /Files?$|RDD$|^union$|^range$/.test(call.name)
      ? new Rdd()
      : fresh(`${call.name}()`, call.span, context, "foreign");
  }

  override attribute(name: string, span: Span, context: Context): Value {
    if (name === "version") return sparkVersion(context);
    return amended(fresh(name, span, context, "foreign"), { identity: `SparkContext.${name}` });
  }
}
