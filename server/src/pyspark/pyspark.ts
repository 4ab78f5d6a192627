import { Outside } from "../base/outside.ts";
import type { Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import { mergeBranches } from "../catalyst/analyzer/branches.ts";
import { choicesOf } from "../python/alternatives.ts";
import type { Folders, Library, LibrarySigns } from "../python/library.ts";
import { withOwnDefault } from "../python/parameters.ts";
import { Runtime } from "../python/runtime.ts";
import { str, stringOf, unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { doubtFrame } from "../session/doubted-frames.ts";
import { folderExists, needs } from "../session/guards.ts";
import { Pipeline } from "../session/pipeline.ts";
import { copyFolder, deleteFolder, deleteSomeFolder, moveFolder } from "../session/tables.ts";
import { type BoundScope, namesOf } from "../syntax/python/binder.ts";
import { assignmentAt } from "../syntax/python/glance.ts";
import { pathKey } from "../tables/catalog/catalog.ts";
import { Column } from "./column.ts";
import { noteDiscarded } from "./discarded.ts";
import { attributeOfUnknown, frameOf, itemOfUnknown, lazyColumn, methodOfUnknown, resultOfUnseen } from "./evidence.ts";
import { mayUseSpark, usesSpark } from "./file-libraries.ts";
import { DataFrame } from "./frame-value.ts";
import { injectedGlobal, isFrameClass, isSparkInstance, sparkInstance, sparkLibrary } from "./library.ts";
import { runSqlCell } from "./sql-text.ts";
import { applyEffectsOfCell, handSettings } from "./unseen-effects.ts";

const MAIN_CALLS = words(".join( .crossJoin( .bucketBy( .partitionBy( .saveAsTable( .insertInto( .explain( .sql(");
const CHECKED_CALLS = words(`.join( .crossJoin .groupBy .groupby .rollup .cube .agg .over .orderBy .sort
  .sortWithinPartitions .repartition .repartitionByRange .repartitionById .coalesce .hint .distinct .dropDuplicates
  .intersect .intersectAll .exceptAll .subtract .cache .persist .explain .sql( .table .read .write .writeTo .writeStream
  .config( .conf broadcast(`);
const SETTING_CALLS = words(".conf.set .config( .setConf(");
const SET_UP_CALLS =
  words(`getOrCreate getActiveSession .conf.set .sql( createTempView( createOrReplaceTempView( createGlobalTempView(
  createOrReplaceGlobalTempView(`);
const FRAME_CLASS = words("DataFrame.");

/** Methods of Spark's and pandas' frames. So is any that is named in Java's way. */
const READING =
  words(`isin select filter where drop alias sort agg groupby rollup cube pivot unpivot melt repartition hint
  fillna dropna drop_duplicates rename merge sort_values astype option options schema load save parquet csv json orc table sql`);

export const PYSPARK_SIGNS: LibrarySigns = {
  packages: words("pyspark awsglue"),
  mayBeUsedIn: mayUseSpark,
  isUsedIn: usesSpark,
  isSetUpIn: setsUpSpark,
};

/** PySpark and its relatives, as the Python interpreter sees them in one run. */
export function pySpark(context: Context): Library {
  context.service(Outside).choicesOf = (text) => choicesOf(str(text), context).flatMap((each) => stringOf(each) ?? []);
  return {
    ...PYSPARK_SIGNS,
    mainCalls: MAIN_CALLS,
    checkedCalls: CHECKED_CALLS,
    settingCalls: SETTING_CALLS,
    folders: foldersOf(context),

    member: (dotted) =>
      dotted.startsWith("pyspark.pandas") ? unknown(dotted, dotted, "foreign") : sparkLibrary(dotted, context),
    global: (name, source) => injectedGlobal(name, source, context),

    instance: (type, value, span) => sparkInstance(type, value, span, context),
    isInstance: isSparkInstance,
    isRival: (className, failed) => className.endsWith("Frame") && failed.some(isFrameClass),
    merge: (a, b, at) => merge(a, b, at, context),

    attributeOfUnknown: (owner, name, span) => attributeOfUnknown(owner, name, span, context),
    itemOfUnknown: (owner, key, span) => itemOfUnknown(owner, key, span, context),
    methodOfUnknown: (receiver, call) => methodOfUnknown(receiver, call, context),
    resultOfUnknown: (result, { label }, call) => resultOfUnseen(result, label, call, context),
    handedOver: (call) => handSettings(call, context),
    operationOnUnknown: lazyColumn,
    onlyReads: ({ identity }, name, isMethod) =>
      READING.has(name) || (isMethod && /^[a-z]+[A-Z]/.test(name)) || /^(?:pyspark|awsglue|delta)\./.test(identity),

    returned({ frame }: DataFrame, { origin }) {
      context.made(frame, origin);
      if (frame.plan.size > LARGE_PLAN)
        context.service(Runtime).steps += Math.round(frame.plan.size / OPERATORS_PER_STEP);
    },
    mayBeReplaced: ({ frame }: DataFrame) => doubtFrame(context, frame.plan),
    discarded: ({ frame }: DataFrame, statement, displayed, env) =>
      noteDiscarded(frame, statement, displayed, env, context),
    callRegistered: () => context.service(Pipeline).finish(),
    runOtherLanguage: (cell, source) => applyEffectsOfCell(cell, source, context),
    runSql: (lines, source) => runSqlCell(lines, source, context),
  };
}

/** A join or a union goes through the whole plan, so each step on a large one counts against the run's steps. */
const LARGE_PLAN = 2_000;
const OPERATORS_PER_STEP = 16;

function foldersOf(context: Context): Folders {
  return {
    watch: (path) => folderExists(context, path).assume,
    require: (path) => needs(context, pathKey(path)),
    delete: (path, span) => deleteFolder(context, path, span),
    deleteSome: () => deleteSomeFolder(context),
    copy: (from, to, span) => copyFolder(context, from, to, span),
    move: (from, to, span) => moveFolder(context, from, to, span),
  };
}

/** Whether a module may make or configure the session, register a view, or add a method to frames. */
function setsUpSpark(scope: BoundScope): boolean {
  return (
    scope.linesMentioning(SET_UP_CALLS).length > 0 ||
    scope
      .linesMentioning(FRAME_CLASS)
      .some((line) => namesOf(line).stores.some(({ path }) => path.at(-2) === "DataFrame")) ||
    scope.lines.some((line) => line.code.startsWith("spark") && assignmentAt(line))
  );
}

function merge(a: Value, b: Value, at: Span, context: Context): Value | null | undefined {
  if (a.kind !== "handle" && b.kind !== "handle") {
    const parameter = withOwnDefault(a, b, context) ?? withOwnDefault(b, a, context);
    if (parameter) return parameter;
    // An unknown value beside a column is no column for that.
    return (a instanceof Column && b.kind === "unknown") || (b instanceof Column && a.kind === "unknown")
      ? null
      : undefined;
  }
  const origin = context.origin(at);
  const [left, right] = [frameOf(a, origin, context), frameOf(b, origin, context)];
  const frame = left && right && left.plan !== right.plan ? mergeBranches(left, right, origin) : (left ?? right);
  return (
    frame &&
    new DataFrame(
      frame,
      [a, b].some((value) => value.kind !== "handle" || value.mayBeNone),
    )
  );
}
