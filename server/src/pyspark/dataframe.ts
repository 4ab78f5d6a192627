// `pyspark.sql.DataFrame`: its attributes, its actions, and the way to its transformations.

import type { Span } from "../base/span.ts";
import { display } from "../base/symbolic.ts";
import { words } from "../base/words.ts";
import { Frame, UNKNOWN_SCHEMA } from "../catalyst/analyzer/frame.ts";
import { column, columnPath, opaqueColumns, star, subquery } from "../catalyst/expressions/build.ts";
import { checkpointOf } from "../catalyst/query.ts";
import type { Expression } from "../catalyst/trees/expression.ts";
import { type Field, typeText } from "../catalyst/types.ts";
import { type Call, callWith, implicitCall, positional, siteOf, valueAt } from "../python/call.ts";
import { listOf, tupleOf } from "../python/containers.ts";
import { Partial } from "../python/functions.ts";
import { callValue } from "../python/members.ts";
import { matchesName } from "../python/regex.ts";
import { unknownText } from "../python/strings.ts";
import { fresh } from "../python/unknowns.ts";
import { amended, isSequence, NONE, PyObject, str, stringOf, table, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { triesColumn } from "../session/guards.ts";
import { usedAsQuery } from "../session/unseen-sql.ts";
import { defineView } from "../session/views.ts";
import { flagArgument, textArgument } from "./arguments.ts";
import { Column } from "./column.ts";
import { mergeInto } from "./delta-table.ts";
import { LastFrameCall } from "./discarded.ts";
import { listingResult } from "./existence.ts";
import { DataFrame, frameValue } from "./frame-value.ts";
import { GroupedData, groupedBy } from "./grouped.ts";
import { join, setOperation } from "./joins.ts";
import { changePartitioning } from "./partitioning.ts";
import { Rdd } from "./rdd.ts";
import { randomSplit, reshape } from "./reshaping.ts";
import { SparkSession } from "./session.ts";
import { StreamWriter } from "./stream-writer.ts";
import { transformation } from "./transformations.ts";
import { columnNames, StructType } from "./types.ts";
import { WriterV2 } from "./writer-v2.ts";
import { Writer } from "./writer.ts";

/** The methods that run the plan. */
const ACTIONS = words(`count collect show display first head take tail isEmpty toPandas toArrow toLocalIterator foreach
  foreachPartition approxQuantile corr cov`);
/** The methods that give no frame and run nothing. */
const INSPECTIONS = words(
  "printSchema inputFiles isLocal sameSemantics semanticHash pandas_api to_pandas_on_spark to_koalas plot",
);
/** The other methods. Any name that is none of these is a column. */
const METHODS =
  words(`agg alias asTable cache checkpoint coalesce colRegex crossJoin crosstab cube describe distinct drop
  dropDuplicates dropDuplicatesWithinWatermark drop_duplicates dropna exceptAll explain fillna filter freqItems groupBy
  groupby groupingSets hint intersect intersectAll join lateralJoin limit localCheckpoint mapInArrow mapInPandas melt
  observe offset orderBy persist randomSplit repartition repartitionById repartitionByRange replace rollup sample
  sampleBy select selectExpr sort sortWithinPartitions subtract summary to toDF toJSON transform transpose union unionAll
  unionByName unpersist unpivot where withColumn withColumnRenamed withColumns withColumnsRenamed withMetadata
  withWatermark writeTo`);
const VIEWS = table<"temporary" | "global">({
  "createTempView createOrReplaceTempView registerTempTable": "temporary",
  "createGlobalTempView createOrReplaceGlobalTempView": "global",
});

/** The methods that the program adds, as by `DataFrame.name = function`. */
export class FrameExtensions {
  readonly methods = new Map<string, Value>();
}

/** `df.na` and `df.stat`, whose methods the frame has too. */
class MethodGroup extends PyObject {
  constructor(
    private readonly frame: Frame,
    private readonly renamed: ReadonlyMap<string, string>,
  ) {
    super();
  }

  override method(call: Call, context: Context): Value {
    return frameMethod(this.frame, { ...call, name: this.renamed.get(call.name) ?? call.name }, context);
  }
}

/** Gives `undefined` for a method. */
export function frameAttribute(frame: Frame, name: string, span: Span, context: Context): Value | undefined {
  context.sessions.turnTo(frame.plan);
  usedAsQuery(context, frame);
  if (name === "columns" || name === "schema" || name === "dtypes") context.inspected(frame);
  switch (name) {
    case "write":
      return new Writer(frame, span, context);
    case "writeStream":
      return new StreamWriter(frame, span, context);
    case "columns":
      return columnNames(frame.schema, span, context);
    case "schema":
      return StructType.of(frame.schema, span, context);
    case "dtypes": {
      const { fields, open } = frame.schema;
      if (open) return fresh(name, span, context, "plain");
      const textOf = ({ name: column, type }: Field): Value =>
        typeText(type).includes("unknown") ? unknownText(`type of ${column}`, span, context) : str(typeText(type));
      return listOf(
        fields.map((field) => tupleOf([str(field.name), textOf(field)], context)),
        context,
      );
    }
    case "na":
    case "stat":
      return new MethodGroup(frame, table({ fill: "fillna", drop: "dropna" }));
    case "rdd":
      context.query("action", frame.plan, context.origin(span), name);
      return new Rdd(frameValue(frame), frame.plan);
    case "sparkSession":
    case "sql_ctx":
      return context.sessions.current === context.sessions.first
        ? context.service(SparkSession)
        : new SparkSession(context, context.sessions.current);
    case "isStreaming":
    case "is_cached":
    case "storageLevel":
      return fresh(name, span, context, "plain");
    default:
      return METHODS.has(name) || ACTIONS.has(name) || VIEWS.has(name) ? undefined : Column.of(frame.column(name));
  }
}

const PROPERTIES = words(`write writeStream columns schema dtypes na stat rdd sparkSession sql_ctx isStreaming is_cached
  storageLevel`);

/** `hasattr(df, name)`. A name in camel case or with a leading underscore may be a member that is not modelled. */
export function frameHas({ schema: { fields, open } }: Frame, name: string): boolean | undefined {
  if (fields.some((field) => field.name === name) || PROPERTIES.has(name)) return true;
  const mayBeMember = METHODS.has(name) || ACTIONS.has(name) || /^_|^[a-z]+[A-Z]/.test(name);
  return open || mayBeMember ? undefined : false;
}

/** `df["a"]`, `df[0]`, `df[condition]` and `df[["a", "b"]]` */
export function frameItem(frame: Frame, key: Value, span: Span, context: Context): Value | undefined {
  const name = key.kind === "int" && !frame.schema.open ? frame.schema.fields.at(key.value)?.name : stringOf(key);
  if (name !== undefined) {
    if (context.attempt) triesColumn(context, frame, name);
    return Column.of(frame.column(name));
  }
  if (!(key instanceof Column) && !isSequence(key)) return undefined;
  return frameMethod(
    frame,
    { ...implicitCall(context.origin(span), [key]), name: key instanceof Column ? "filter" : "select" },
    context,
  );
}

export function frameMethod(frame: Frame, call: Call, context: Context): Value {
  const { name, origin } = call;
  // A value that is a frame on one branch may be a list on another.
  if (name === "sort" && call.args.some(({ keyword }) => keyword === "key" || keyword === "reverse")) return NONE;
  context.service(LastFrameCall).call = call;
  context.sessions.turnTo(frame.plan);
  if (!ACTIONS.has(name)) usedAsQuery(context, frame);
  const result =
    transformation(frame, call, context) ??
    join(frame, call, context) ??
    setOperation(frame, call, context) ??
    changePartitioning(frame, call, context) ??
    reshape(frame, call);
  if (result) return frameValue(result);
  if (ACTIONS.has(name)) context.query("action", frame.plan, origin, name);
  if (name === "printSchema") context.inspected(frame);
  if (ACTIONS.has(name) || INSPECTIONS.has(name))
    return (
      listingResult(frame, call, context) ??
      fresh(`${name}()`, call.span, context, name === "count" ? "plain" : "foreign")
    );
  const other = otherMethod(frame, call, context);
  if (other || METHODS.has(name)) return other ?? frameValue(unmodelled(frame, call));
  const added = context.service(FrameExtensions).methods.get(name);
  if (added) return callValue(new Partial(added, frameValue(frame)), call, context);
  // A method that a library has added may give anything.
  return amended(fresh(`${name}()`, call.span, context), { derive: () => frameValue(unmodelled(frame, call)) });
}

function otherMethod(frame: Frame, call: Call, context: Context): Value | undefined {
  const { name, origin } = call;
  const view = VIEWS.get(name);
  if (view) {
    defineView(context, textArgument(call, 0, "name") ?? "", frame, view);
    return NONE;
  }
  switch (name) {
    case "explain":
      context.query("explain", frame.plan, origin);
      return NONE;
    case "groupBy":
    case "groupby":
    case "rollup":
    case "cube":
    case "groupingSets":
      return groupedBy(frame, call);
    case "agg":
      return new GroupedData(frame, { keys: [] }).method(call, context);
    case "transform": {
      const [fn] = positional(call);
      const rest = call.args.filter((arg) => arg !== fn && arg.keyword !== "func");
      const args = [...callWith(call, [frameValue(frame)]).args, ...rest];
      const result = callValue(fn?.value ?? valueAt(call, -1, "func") ?? NONE, { ...call, args }, context);
      return result instanceof DataFrame ? result : frameValue(frame.opaque(name, UNKNOWN_SCHEMA, origin));
    }
    case "cache":
    case "persist":
      context.cache(frame, origin);
      return frameValue(context.step(frame, { kind: "cache", origin, call: siteOf(call) }));
    case "unpersist":
      context.uncache(frame);
      return frameValue(frame);
    case "writeTo":
      return new WriterV2(frame, call, context);
    case "randomSplit":
      return randomSplit(frame, call, context);
    case "checkpoint":
    case "localCheckpoint": {
      const { plan, settings, caches } = context.query("action", frame.plan, origin, name);
      const saved = checkpointOf(plan, settings, caches, flagArgument(call, 0, "eager") !== false);
      return frameValue(frame.checkpoint(`${name}()`, saved, origin));
    }
    case "withWatermark":
      return frameValue(frame);
    case "withMetadata": {
      const marked = textArgument(call, 0, "columnName") ?? "";
      return frameValue(frame.withColumns([[marked, columnPath([marked])]], origin));
    }
    case "colRegex":
      return Column.of(columnsMatching(frame, textArgument(call, 0, "colName")));
    case "toJSON":
      context.query("action", frame.plan, origin, name);
      return new Rdd();
    case "scalar":
    case "exists":
      return Column.of(subquery(name, [], frame.asSubquery()));
    case "mergeInto":
      return mergeInto(frame, call, context);
    case "metadataColumn":
      return fresh(`${name}()`, call.span, context);
    default:
      return undefined;
  }
}

/** The methods that keep the columns, and whether they also leave each row in its partition. */
const KEEP_COLUMNS = table({
  observe: true,
  "replace fillna": false,
});

function unmodelled(frame: Frame, call: Call): Frame {
  const narrow = KEEP_COLUMNS.get(call.name);
  const others = call.args.flatMap(({ value }) => (value instanceof DataFrame ? value.frame : []));
  return frame.opaque(call.name, narrow === undefined ? UNKNOWN_SCHEMA : "same", call.origin, { narrow, others });
}

function columnsMatching({ plan, schema }: Frame, quoted = ""): Expression {
  const source = /^`(.*)`$/.exec(quoted)?.[1];
  if (source === undefined) return column(quoted);
  const found = plan.output.map(({ name }) => matchesName(source, name));
  const children = plan.output.filter((_, i) => found[i]);
  return schema.open || found.includes(undefined) || children.length === 0
    ? opaqueColumns(display(quoted))
    : { ...star(), children };
}
