// Decides from the way that an unknown value is used whether it is a frame, a column or the session.
// `join`, `filter` and `select` alone prove nothing: strings, pandas, Polars, RDDs and threads have them too.

import { CellMap } from "../base/cell-map.ts";
import { LIMITS } from "../base/limits.ts";
import type { Origin, Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import { Frame } from "../catalyst/analyzer/frame.ts";
import { opaque } from "../catalyst/expressions/build.ts";
import { type Call, flatten, valueAt } from "../python/call.ts";
import { PyFunction } from "../python/functions.ts";
import { attributeOf, callMethod, callValue, itemOf } from "../python/members.ts";
import { unknownAttribute, unknownItem, unknownResult, writtenAs } from "../python/unknowns.ts";
import { amended, isSequence, type Unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { textArgument, valueOf } from "./arguments.ts";
import { Column } from "./column.ts";
import { Builder } from "./configuration.ts";
import { frameMethod } from "./dataframe.ts";
import { guessedTest } from "./existence.ts";
import { librariesAt, librariesOf } from "./file-libraries.ts";
import { fileSystemMethod, HADOOP_PATH, HadoopPath } from "./file-systems.ts";
import { DataFrame, frameValue } from "./frame-value.ts";
import { GlueContext } from "./glue.ts";
import { SparkSession } from "./session.ts";
import { applyUnseenEffects } from "./unseen-effects.ts";
import { WidgetUtilities } from "./widgets.ts";

const ONLY_FRAMES =
  words(`withColumn withColumns withColumnRenamed withColumnsRenamed selectExpr groupBy orderBy crossJoin
  dropDuplicates unionByName unionAll exceptAll intersectAll createOrReplaceTempView createTempView registerTempTable
  createGlobalTempView createOrReplaceGlobalTempView toPandas repartitionByRange sortWithinPartitions writeTo mapInPandas
  mapInArrow withWatermark printSchema`);
/** Methods that give a frame if their receiver is one. */
const ALSO_FRAMES =
  words(`select filter where join drop alias distinct union intersect subtract limit sort cache persist
  coalesce repartition hint agg fillna dropna drop_duplicates sample transform checkpoint localCheckpoint`);
const SELDOM_OTHERS = words("repartition coalesce agg persist");
const TWO_FRAMES = words("join union intersect subtract");
const FRAME_ATTRIBUTES = words("write writeStream rdd na");
const SESSION_ATTRIBUTES = words("read readStream sparkContext");
const ALSO_OF_SESSIONS = words("conf catalog udf");
const SESSION_METHODS = words("sql table range setConf");
const ONLY_COLUMNS = words("isNull isNotNull eqNullSafe otherwise rlike getItem getField");

const SESSION_NAME = /(?:spark(?:_?session)?|(?:sql|hive)_?(?:context|ctx))(?:\(\))?$/i;
const FRAME_NAME = /(?:^|[._])s?df\d*(?:_\w*)?$|[a-z]D[Ff]\d*$|frame$/i;

const OTHER_FRAME_NAME = /(?:^|[._])(?:pdf?|pandas|rdd)/i;

/** The unknown values that have proved to be frames, by identity. */
class ProvenFrames {
  readonly frames = new Map<string, Frame>();
}

function provenFrame(value: Value, context: Context): Frame | undefined {
  if (value instanceof DataFrame) return value.frame;
  if (value.kind !== "unknown") return undefined;
  const { frames } = context.service(ProvenFrames);
  return frames.size > 0 ? frames.get(value.identity) : undefined;
}

function isNamedLikeSession({ label }: Unknown): boolean {
  return SESSION_NAME.test(label);
}

export function holdsFrame(value: Value, context: Context): boolean {
  return provenFrame(value, context) !== undefined;
}

/** The frame that a value is, given that the code uses it as one. */
export function frameOf(value: Value, origin: Origin, context: Context): Frame | undefined {
  const proven = provenFrame(value, context);
  if (proven || value.kind !== "unknown" || value.nature) return proven;
  const derived = value.derive?.();
  const frame = derived instanceof DataFrame ? derived.frame : Frame.unknown(context, value.label, origin);
  context.service(ProvenFrames).frames.set(value.identity, frame);
  return frame;
}

/** The column that an unknown value has turned out to be, or else the value. */
export function revisited(value: Value): Value {
  return (value.kind === "unknown" && value.revisit?.()) || value;
}

const weightOf = (values: readonly Value[]) =>
  values.reduce((sum, value) => sum + ((value.kind === "unknown" && value.weight) || 0), 1);

/** `result`, able to become a column if one of the operands that it was computed from does. */
export function lazyColumn(result: Unknown, operands: readonly Value[], redo: (operands: Value[]) => Value): Unknown {
  const weight = weightOf(operands);
  if (weight > LIMITS.nesting || !operands.some((operand) => operand.kind === "unknown" && operand.revisit))
    return result;
  const revisit = () => {
    const now = operands.map(revisited);
    const value = now.some((operand) => operand instanceof Column) ? redo(now) : undefined;
    return value instanceof Column ? value : undefined;
  };
  return amended(result, { weight, revisit });
}

/** `result`, which is a column if `owner` proves to be a frame. */
function lazyMember(result: Unknown, owner: Unknown, take: (owner: Value) => Value, context: Context): Unknown {
  const weight = weightOf([owner]);
  if (owner.nature || weight > LIMITS.nesting) return result;
  const revisit = () => {
    const frame = provenFrame(owner, context);
    const now = frame ? frameValue(frame) : revisited(owner);
    const value = now === owner ? undefined : take(now);
    return value instanceof Column ? value : undefined;
  };
  return amended(result, { weight, revisit });
}

export function attributeOfUnknown(owner: Unknown, name: string, span: Span, context: Context): Value {
  if (isHadoopPath(owner, name)) return HADOOP_PATH;
  if (name === "widgets" && /utils(?:\(\))?$/i.test(owner.label)) return new WidgetUtilities();
  const take = (value: Value) => attributeOf(value, name, span, context);
  const spark = owner.nature ? undefined : sparkOwner(owner, name, span, context);
  return spark ? take(spark) : lazyMember(unknownAttribute(owner, name), owner, take, context);
}

class UnseenResults {
  /** Those of the results of functions out of sight. */
  readonly identities = new Set<string>();
  /** Those that have proved to be a session, on the branch that is running. */
  readonly sessions: CellMap<true>;

  constructor(context: Context) {
    this.sessions = new CellMap<true>(context, (a, b) => a ?? b);
  }
}

/** A session that a function, a base class or another method has made out of sight may have any settings. */
function sessionBehind({ identity, label }: Unknown, span: Span, context: Context): SparkSession {
  const { identities, sessions } = context.service(UnseenResults);
  if ((identities.has(identity) || label.startsWith("self.")) && !sessions.get(identity)) {
    sessions.set(identity, true);
    context.settings = context.settings.opened(span);
  }
  return context.service(SparkSession);
}

/** The Spark object that must be the owner of an attribute. */
function sparkOwner(owner: Unknown, name: string, span: Span, context: Context): Value | undefined {
  const mayBeSpark = (): boolean => librariesAt(span, context).spark || !librariesAt(span, context).others;
  const isSession = SESSION_ATTRIBUTES.has(name)
    ? isNamedLikeSession(owner) || mayBeSpark()
    : ALSO_OF_SESSIONS.has(name) && isNamedLikeSession(owner);
  if (isSession) return sessionBehind(owner, span, context);
  if (name === "spark_session" || /^(?:create|write)_d\w+_frame$/.test(name)) return new GlueContext();
  const frame =
    FRAME_ATTRIBUTES.has(name) && mayBeSpark()
      ? frameOf(owner, context.origin(span), context)
      : provenFrame(owner, context);
  return frame && frameValue(frame);
}

export function itemOfUnknown(owner: Unknown, key: Value, span: Span, context: Context): Value {
  const take = (value: Value) => itemOf(value, key, span, context);
  const frame = key instanceof Column ? frameOf(owner, context.origin(span), context) : provenFrame(owner, context);
  return frame ? take(frameValue(frame)) : lazyMember(unknownItem(owner, key), owner, take, context);
}

export function methodOfUnknown(receiver: Unknown, call: Call, context: Context): Value {
  const { name, origin } = call;
  if (name === "to_spark") return frameValue(Frame.unknown(context, receiver.label, origin));
  if (isHadoopPath(receiver, name)) return callValue(HADOOP_PATH, call, context);
  // A listed table's name in another case still stands for that table.
  if (receiver.holds && (name === "lower" || name === "upper")) return receiver;
  const isFileSystem = valueAt(call, 0) instanceof HadoopPath || receiver.label.endsWith("utils.fs");
  const answer = isFileSystem ? fileSystemMethod(call, context) : undefined;
  if (answer) return answer;
  const result = unknownResult(unknownAttribute(receiver, name), call, context);
  if (receiver.nature) return resultOfUnseen(result, name, call, context);
  const spark =
    provenFrame(receiver, context) ??
    (provesFrame(receiver, call, context) ? frameOf(receiver, origin, context) : undefined);
  if (spark) return frameMethod(spark, call, context);
  const other = otherReceiver(receiver, call, context);
  if (other) return callMethod(other, call, context);
  if (name === "toDF") return frameValue(Frame.unknown(context, receiver.label, origin));
  const weight = weightOf([receiver, ...call.args.map(({ value }) => value)]);
  const derive = () => {
    const frame = frameOf(receiver, origin, context);
    return frame && callMethod(frameValue(frame), call, context);
  };
  const mayBeFrame = ALSO_FRAMES.has(name) && weight <= LIMITS.nesting && !rulesOutFrame(call);
  const lazy = lazyColumn(result, [receiver], ([column = receiver]) => callMethod(column, call, context));
  if (mayBeFrame) return amended(lazy, { weight, derive });
  if (!receiver.revisit) return resultOfUnseen(lazy, name, call, context);
  applyUnseenEffects(lazy, name, call, context);
  return guessedTest(lazy, name, call, context);
}

function isHadoopPath({ label }: Unknown, name: string): boolean {
  return name === "Path" && /(?:hadoop\.fs|jvm)$/.test(label);
}

/** What a call of a function out of sight shows of its result. One that is given columns gives a column. */
export function resultOfUnseen(result: Unknown, name: string, call: Call, context: Context): Unknown {
  const values = call.args.map(({ value }) => value);
  const weight = weightOf(values);
  applyUnseenEffects(result, name.slice(name.lastIndexOf(".") + 1), call, context);
  if (!result.nature) context.service(UnseenResults).identities.add(result.identity);
  const mayBeColumn = (value: Value) => value instanceof Column || (value.kind === "unknown" && value.revisit);
  if (weight > LIMITS.nesting || !values.some(mayBeColumn) || values.some((value) => holdsFrame(value, context)))
    return guessedTest(result, name, call, context);
  const revisit = () => {
    const columns = values.map(revisited).filter((value) => value instanceof Column);
    const build = () =>
      opaque(
        result.label.replace(/\(\)$/, ""),
        columns.map(({ expression }) => expression),
      );
    return columns.length > 0 ? Column.from(columns, call.span, context, build) : undefined;
  };
  return amended(result, { weight, revisit });
}

/** A `session` in a job that uses Spark. It may be a global that is `None` until a function out of sight sets it. */
function isSharedSession({ label }: Unknown, call: Call, context: Context): boolean {
  const name = label === "…" && call.receiver ? writtenAs(call.receiver, context) : label;
  if (SESSION_NAME.test(name)) return true;
  if (!/(?:^|[._])(?:session|ss)$/i.test(name)) return false;
  const { spark, others } = librariesAt(call.span, context);
  if (spark || others || name === label) return spark;
  return [...context.facts.sources.values()].some((source) => source && librariesOf(source).spark);
}

/** The session, builder or column that must be the receiver of a call. */
function otherReceiver(receiver: Unknown, call: Call, context: Context): Value | undefined {
  const { name } = call;
  const isNamedSession = (): boolean => isNamedLikeSession(receiver) || isSharedSession(receiver, call, context);
  if (name === "createDataFrame" || (SESSION_METHODS.has(name) && isNamedSession()))
    return sessionBehind(receiver, call.span, context);
  if (/^(?:(?:create|write)_d\w+_frame_from|getSink$|purge_s3_path$)/.test(name)) return new GlueContext();
  const key = valueAt(call, 0);
  if (name === "enableHiveSupport" || (name === "config" && key?.kind === "str" && key.value.startsWith("spark.")))
    return new Builder(context);
  if (name === "getOrCreate" && /builder/i.test(receiver.label)) return new Builder(context);
  const column = revisited(receiver);
  if (column instanceof Column) return column;
  return ONLY_COLUMNS.has(name) && !receiver.revisit ? Column.of(valueOf(receiver)) : undefined;
}

/** An RDD's methods take functions, and a model's `transform` takes a frame. */
function rulesOutFrame(call: Call): boolean {
  const first = valueAt(call, 0, "other");
  if (call.name === "transform") return first?.kind !== "object";
  return (
    first instanceof PyFunction ||
    (call.name === "join" &&
      (first === undefined ||
        (!(first instanceof DataFrame) && (first.kind !== "unknown" || first.nature !== undefined))))
  );
}

function provesFrame(receiver: Unknown, call: Call, context: Context): boolean {
  const { name } = call;
  const isGrouping = name === "groupby" || name === "rollup" || name === "cube";
  if (!(ONLY_FRAMES.has(name) || ALSO_FRAMES.has(name) || isGrouping || name === "explain") || rulesOutFrame(call))
    return false;
  const { spark, others, polars, lookalikes } = librariesAt(call.span, context);
  if (ONLY_FRAMES.has(name)) return spark || !others;
  const values = flatten(call.args).map(({ value }) => value);
  if (values.some((value) => revisited(value) instanceof Column)) return true;
  const [first, second] = [valueAt(call, 0, "other"), valueAt(call, 1)];
  if (TWO_FRAMES.has(name) && first && holdsFrame(first, context)) return true;
  if (
    name === "join" &&
    /^(?:left_?(?:semi|anti|outer)|right_?outer|full_?outer)$/.test(textArgument(call, 2, "how") ?? "")
  )
    return true;
  if (!spark) return false;
  if (name === "repartition" && values.some(({ kind }) => kind === "str")) return true;
  if (name === "hint" && first?.kind === "str") return true;
  // pandas takes the key by position too, but its users name it.
  const isKeyByPosition = name === "join" && (second?.kind === "str" || isSequence(second));
  if (others) return isKeyByPosition && !OTHER_FRAME_NAME.test(receiver.label) && !polars;
  // In a file where Spark's are the only frames, a frame's name or the shape of the call is enough.
  if (FRAME_NAME.test(receiver.label) || (name === "explain" && (receiver.derive || call.args.length === 0)))
    return true;
  if (!lookalikes && (isGrouping || SELDOM_OTHERS.has(name))) return true;
  if (name === "select") return values.length > 0 && values.every(({ kind }) => kind === "str");
  const on = second ?? valueAt(call, -1, "on");
  return (
    name === "join" &&
    on !== undefined &&
    (on.kind === "str" || isSequence(on) || (on.kind === "unknown" && !/path|url|rdd/i.test(receiver.label)))
  );
}
