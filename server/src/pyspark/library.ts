// What the names imported from `pyspark` and its relatives stand for.

import type { Span } from "../base/span.ts";
import { opaque } from "../catalyst/expressions/build.ts";
import { type Call, valueAt } from "../python/call.ts";
import { callMethod } from "../python/members.ts";
import { orNone } from "../python/merge.ts";
import type { Exporter } from "../python/modules.ts";
import { libraryValue } from "../python/stdlib.ts";
import { Builtin, NONE, PyObject, type Unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import type { Source } from "../syntax/source.ts";
import { Column } from "./column.ts";
import { Builder, SparkConf, sparkVersion } from "./configuration.ts";
import { FrameExtensions } from "./dataframe.ts";
import { DELTA_TABLE } from "./delta-table.ts";
import { frameOf, revisited } from "./evidence.ts";
import { librariesOf } from "./file-libraries.ts";
import { NotebookUtilities, SparkFiles } from "./file-systems.ts";
import { DataFrame, frameValue } from "./frame-value.ts";
import { sparkFunction } from "./functions.ts";
import { GlueContext, glueMember } from "./glue.ts";
import { Row } from "./local-data.ts";
import { pipelineMember } from "./pipelines.ts";
import { Rdd } from "./rdd.ts";
import { SparkContext, SparkSession } from "./session.ts";
import { LastSqlCell } from "./sql-text.ts";
import { typeClass, TypeClass } from "./types.ts";
import { WindowSpec } from "./window.ts";

const MODULES =
  /^(?:pyspark(?:\.(?:dbutils|conf|context|rdd|pipelines|sql(?:\.connect|\.classic)?(?:\.(?:functions(?:\.builtin|\.partitioning)?|pandas(?:\.functions)?|udf|types|window|session|dataframe|column|context))?))?|awsglue(?:\.(?:context|dynamicframe|transforms|utils))?|dlt|delta(?:\.(?:tables|pip_utils))?|databricks(?:\.connect(?:\.session)?|\.sdk(?:\.runtime)?)?)$/;

class SparkModule extends PyObject implements Exporter {
  readonly #hasFunctions: boolean;

  constructor(private readonly dotted: string) {
    super();
    this.#hasFunctions = dotted.endsWith(".functions");
  }

  override attribute(name: string, _: Span, context: Context): Value {
    return (this.#hasFunctions ? sparkFunction(name) : undefined) ?? libraryValue(`${this.dotted}.${name}`, context);
  }

  exported(name: string, context: Context): Value | undefined {
    return sparkLibrary(`${this.dotted}.${name}`, context);
  }
}

/** `DataFrame` or `Column`, whose methods code passes to `reduce`. */
class SparkClass extends PyObject {
  constructor(readonly name: "DataFrame" | "Column") {
    super();
  }

  override setAttribute(name: string, value: Value | undefined, _: Span, context: Context): void {
    if (this.name === "DataFrame" && value) context.service(FrameExtensions).methods.set(name, value);
  }

  override attribute(name: string): Value {
    return new Builtin(name, (call, context: Context) => {
      const self = valueAt(call, 0) ?? NONE;
      const frame = this.name === "DataFrame" ? frameOf(self, call.origin, context) : undefined;
      return callMethod(frame ? frameValue(frame) : self, { ...call, name, args: call.args.slice(1) }, context);
    });
  }
}

/** `SparkSession`, `SQLContext` and the like. */
class SessionClass extends PyObject {
  override attribute(name: string, _: Span, context: Context): Value | undefined {
    return name === "builder" ? new Builder(context) : undefined;
  }

  override method(call: Call, context: Context): Value {
    const session = context.service(SparkSession);
    return call.name === "Builder"
      ? new Builder(context)
      : call.name === "getActiveSession"
        ? orNone(session)
        : session;
  }

  override call(_: Call, context: Context): Value {
    return context.service(SparkSession);
  }
}

export function sparkLibrary(dotted: string, context: Context): Value | undefined {
  if (MODULES.test(dotted)) return new SparkModule(dotted);
  const dot = dotted.lastIndexOf(".");
  const [module, name] = [dotted.slice(0, dot), dotted.slice(dot + 1)];
  if (!MODULES.test(module)) return undefined;
  if (dotted === "pyspark.__version__") return sparkVersion(context);
  if (module.startsWith("awsglue")) return glueMember(name);
  if (module === "dlt" || module === "pyspark.pipelines") return pipelineMember(module, name);
  if (module === "databricks.sdk.runtime") return notebookGlobal(name, context);
  return (/\.(?:functions|pandas|udf)\b/.test(module) ? sparkFunction(name) : undefined) ?? sparkClass(name);
}

function sparkClass(name: string): Value | undefined {
  switch (name) {
    case "SparkSession":
    case "DatabricksSession":
    case "SQLContext":
    case "HiveContext":
      return new SessionClass();
    case "SparkContext":
      return new SparkContext();
    case "SparkConf":
      return new Builtin(name, (_, context: Context) => new SparkConf(context));
    case "DataFrame":
    case "Column":
      return new SparkClass(name);
    case "Window":
    case "WindowSpec":
      return new WindowSpec();
    case "SparkFiles":
      return new SparkFiles();
    case "DBUtils":
      return new Builtin(name, () => new NotebookUtilities("dbutils"));
    case "Row":
      return new Row();
    case "RDD":
      return new Rdd();
    case "DeltaTable":
      return DELTA_TABLE;
    case "configure_spark_with_delta_pip":
      return new Builtin(name, (call) => valueAt(call, 0, "spark_session_builder"));
    default:
      return typeClass(name);
  }
}

function notebookGlobal(name: string, context: Context): Value | undefined {
  switch (name) {
    case "spark":
    case "sqlContext":
      return context.service(SparkSession);
    case "sc":
      return new SparkContext();
    case "glueContext":
      return new GlueContext();
    case "dbutils":
    case "mssparkutils":
    case "notebookutils":
      return new NotebookUtilities(name);
    case "_sqldf": {
      const { frame } = context.service(LastSqlCell);
      return frame && new DataFrame(frame);
    }
    case "display":
      return new Builtin(name, (call) => {
        const shown = valueAt(call, 0);
        return shown instanceof DataFrame ? callMethod(shown, { ...call, name }, context) : NONE;
      });
    default:
      return undefined;
  }
}

/** A name that the file never binds: one that the platform gives, or one imported by a notebook out of sight. */
export function injectedGlobal(name: string, source: Source, context: Context): Value | undefined {
  const given = notebookGlobal(name, context);
  if (given || !librariesOf(source).spark) return given;
  if (name === "F") return new SparkModule("pyspark.sql.functions");
  if (name === "DataFrame") return librariesOf(source).others ? undefined : sparkClass(name);
  return /^(?:col|lit|when|expr|broadcast|explode|row_number|udf)$/.test(name) ? sparkFunction(name) : sparkClass(name);
}

/** An unknown value that is annotated with one of Spark's classes. */
export function sparkInstance(type: Value, value: Unknown, span: Span, context: Context): Value | undefined {
  if (type instanceof SessionClass) return orNone(context.service(SparkSession));
  if (type instanceof GlueContext || type instanceof SparkContext || type instanceof Rdd) return type;
  if (!(type instanceof SparkClass)) return undefined;
  if (type.name === "Column")
    return revisited(value) === value ? orNone(Column.of(opaque(value.label))) : revisited(value);
  const frame = frameOf(value, context.origin(span), context);
  return frame && new DataFrame(frame, true);
}

export function isFrameClass(type: Value): boolean {
  return type instanceof SparkClass && type.name === "DataFrame";
}

/** `isinstance` with a class that is not Python's own. */
export function isSparkInstance(value: Value, type: Value): boolean | undefined {
  if (type instanceof TypeClass) return type.includes(value);
  if (!(type instanceof SparkClass))
    return value instanceof DataFrame && type.kind === "unknown" && type.nature === "foreign" ? false : undefined;
  return type.name === "DataFrame" ? value instanceof DataFrame : value instanceof Column;
}
