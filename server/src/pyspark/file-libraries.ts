import { remember } from "../base/collections.ts";
import type { Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import type { Context } from "../session/context.ts";
import { bind } from "../syntax/python/binder.ts";
import { parseModule } from "../syntax/python/module.ts";
import type { Source } from "../syntax/source.ts";

/** What a file's code shows of the libraries that it works with. */
interface Libraries {
  readonly spark: boolean;
  /** It imports another library with frames. */
  readonly others: boolean;
  readonly polars: boolean;
  /** It mentions pandas or RDDs, which it can use without an import. */
  readonly lookalikes: boolean;
}

const SPARK = words("pyspark awsglue spark. dlt.");
const OTHERS = words("pandas geopandas polars dask modin cudf ibis snowpark");
const LOOKALIKES = /[pP]andas|rdd|RDD|parallelize|textFile/;

const libraries = new WeakMap<Source, Libraries>();

export function librariesOf(source: Source): Libraries {
  return remember(libraries, source, () => {
    const root = bind(source);
    const imported = (root.mentions(OTHERS) ? [...root.all()] : [])
      .flatMap(({ imports }) => imports)
      .flatMap(({ module, member = "" }) => [...module.split("."), module === "pyspark" ? member : ""]);
    return {
      spark: root.mentions(SPARK),
      others: imported.some((name) => OTHERS.has(name)),
      polars: imported.includes("polars"),
      lookalikes: root.module.code.hasNameWith(LOOKALIKES),
    };
  });
}

export function librariesAt({ file }: Span, context: Context): Libraries {
  const source = context.source(file);
  return source ? librariesOf(source) : { spark: false, others: false, polars: false, lookalikes: false };
}

/** Spark's names, `%sql`, and the methods that only its frames, sessions and builders have. */
const SPARK_NAMES =
  /pyspark|awsglue|[sS]park(?:_?[sS]ession|_?[cC]ontext)?(?:\(\))?[\s\\]*\.|[gG]lue_?[cC]ontext|dlt\.|sqlContext|%sql|\.(?:withColumn|selectExpr|groupBy|orderBy|crossJoin|unionByName|repartition|dropDuplicates|toPandas|bucketBy|partitionBy|saveAsTable|insertInto|createDataFrame|getOrCreate|enableHiveSupport|config\(|write(?:To|Stream|[\s\\]*\.))/;

const users = new WeakMap<Source, boolean>();

/** A file may have the session under another name, as in `session = get_spark()`. */
export function mayUseSpark(source: Source): boolean {
  return usesSpark(source) || parseModule(source).code.hasNameWith(/spark|glue|sqlContext|\.groupby/i);
}

/** It parses nothing. */
export function usesSpark(source: Source): boolean {
  return remember(users, source, () => {
    const { body, code } = parseModule(source);
    return body.some(({ kind }) => kind === "sql" || kind === "run") || code.hasNameWith(SPARK_NAMES);
  });
}
