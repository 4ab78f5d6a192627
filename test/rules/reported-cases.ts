// Programs that the rules about reported mistakes judge, and that test/spark/reported.spark.ts runs on Spark.

export const TABLES = `from delta.tables import DeltaTable
rows = spark.read.parquet("/lake/rows")
rows.write.format("delta").partitionBy("day").saveAsTable("stock")
rows.where("day = 3").write.format("delta").saveAsTable("changes")
rows.writeTo("ice.db.stock").using("iceberg").partitionedBy("day").create()
rows.writeTo("ice.db.calls").using("iceberg").partitionedBy(F.days("ts")).create()
rows.withColumn("d", F.date_format("ts", "dd")).withColumn("m", F.date_format("ts", "MM")).writeTo("ice.db.dated").using("iceberg").partitionedBy("m", "d").create()
rows.withColumn("date", F.to_date("ts")).write.partitionBy("date").saveAsTable("hits")
spark.sql("CREATE TABLE liquid (sku BIGINT, units BIGINT) USING delta CLUSTER BY (sku)")
rows.where("day = 3").createOrReplaceTempView("one_day")
spark.table("changes").where("day = 3").createOrReplaceTempView("one_delta_day")
stock = DeltaTable.forName(spark, "stock").alias("t")
`;

const UPSERT = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *";
const merge = (source, on, when = UPSERT, target = "stock") =>
  `spark.sql("MERGE INTO ${target} t USING ${source} s ON ${on} ${when}")`;
const BOTH = "t.sku = s.sku AND t.day = s.day";

/** Each with the severity that the rule gives. Those with none read a part of the target. */
export const MERGES = [
  [merge("one_day", BOTH), "warning", "holds only day=3"],
  [merge("one_delta_day", BOTH), "warning"],
  [merge("one_day", `${BOTH} AND s.day = 3`), "warning"],
  [merge("changes", BOTH), "info", "Add the source's values"],
  [merge("one_day", "t.sku = s.sku"), "info", "does not name day"],
  [merge("one_day", "t.sku = s.sku", UPSERT.replace("MATCHED", "MATCHED AND t.day = 3")), "info"],
  [merge("one_day", "t.sku = s.sku", UPSERT, "ice.db.stock"), "info"],
  [
    'stock.merge(rows.where("day = 3").alias("s"), (F.col("t.sku") == F.col("s.sku")) & (F.col("s.day") == F.col("t.day"))).whenMatchedDelete().whenNotMatchedInsertAll().execute()',
    "warning",
  ],
  [merge("one_day", `t.day = 3 AND ${BOTH}`)],
  [merge("one_day", "t.sku = s.sku AND t.day IN (2, 3)")],
  [merge("one_day", "t.sku = s.sku", "WHEN MATCHED AND t.day = 3 THEN UPDATE SET *")],
  [merge("one_day", BOTH, "WHEN NOT MATCHED THEN INSERT *")],
  ['stock.merge(spark.table("one_day").alias("s"), "t.sku = s.sku").whenMatchedUpdateAll("t.day = 3").execute()'],
];

/** Iceberg's search takes the source's filter. Its main scan counts its files before that search prunes them. */
export const ICEBERG_MERGE = merge("one_day", BOTH, UPSERT, "ice.db.stock");

const select = (table, where) => `found = spark.sql("SELECT * FROM ${table} WHERE ${where}"); found.collect()`;

/** Those with a severity open every file. */
export const FILTERS = [
  [select("ice.db.calls", "date_format(ts, 'yyyy-MM-dd') = '2026-03-03'"), "warning", "through a function"],
  [select("ice.db.calls", "date_trunc('DAY', ts) = '2026-03-03'"), "warning"],
  [select("ice.db.calls", "substr(ts, 1, 10) = '2026-03-03'"), "warning"],
  [select("ice.db.calls", "year(ts) = 2025"), "warning"],
  [select("ice.db.dated", "m || d = '0303'"), "warning", "bare column"],
  [select("ice.db.dated", "d = 3"), "warning", "its own type"],
  [select("hits", "to_date(ts) = '2026-03-03'"), "warning", "Filter on `date` too"],
  [select("hits", "ts >= '2026-03-03' AND ts < '2026-03-04'"), "warning"],
  [select("ice.db.calls", "to_date(ts) = '2026-03-03'")],
  [select("ice.db.calls", "cast(ts AS date) = to_date('20260303', 'yyyyMMdd')")],
  [select("ice.db.calls", "cast(ts AS date) >= '2026-03-03'")],
  [select("ice.db.calls", "ts >= '2026-03-03' AND year(ts) = 2026")],
  [select("ice.db.dated", "d = '03'")],
  [select("hits", "date = '2026-03-03' AND ts > '2026-03-03 12:00:00'")],
];

/** Those with a severity raise. */
export const CLUSTERINGS = [
  [
    'spark.sql("CREATE TABLE a (k BIGINT, day INT) USING delta PARTITIONED BY (day) CLUSTER BY (k)")',
    "error",
    "and partitions",
  ],
  [
    'spark.sql("CREATE TABLE a (k BIGINT) USING delta CLUSTER BY (k) CLUSTERED BY (k) INTO 4 BUCKETS")',
    "error",
    "and buckets",
  ],
  ['rows.write.format("delta").partitionBy("day").clusterBy("sku").saveAsTable("a")', "error"],
  ['rows.write.partitionBy("day").clusterBy("sku").parquet("/lake/a")', "error"],
  ['rows.writeTo("a").using("delta").partitionedBy("day").clusterBy("sku").create()', "error"],
  [
    'DeltaTable.create(spark).tableName("a").addColumn("k", "int").addColumn("d", "int").partitionedBy("d").clusterBy("k").execute()',
    "error",
  ],
  ['rows.write.format("delta").mode("append").clusterBy("sku").saveAsTable("stock")', "error", "an append cannot"],
  ['spark.sql("ALTER TABLE stock CLUSTER BY (sku)")', "error", "cannot be clustered"],
  ['spark.sql("OPTIMIZE stock ZORDER BY (sku, DAY)")', "error", "`DAY` is a partition column"],
  ['stock.optimize().where("day = 1").executeZOrderBy(["day"])', "error"],
  ['spark.sql("OPTIMIZE liquid ZORDER BY (units)")', "error", "liquid clustering on sku"],
  ['spark.sql("OPTIMIZE stock WHERE day = 1 ZORDER BY (sku)")'],
  ['spark.sql("OPTIMIZE liquid")'],
  ['spark.sql("ALTER TABLE liquid CLUSTER BY (units)")'],
];

export const PEOPLE = `spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
notes = spark.read.parquet("/lake/notes")
people = spark.read.parquet("/lake/people").join(notes, "account")
`;

const stored = (frame) => `n = ${frame}
n.select("account", "uid").write.mode("overwrite").parquet("/lake/a")
n.select("account", "uid", "note").write.mode("overwrite").parquet("/lake/b")
`;
const ID = 'withColumn("uid", F.monotonically_increasing_id())';

const withUdf = (fn, mark = "") => `import random, uuid\n${stored(`notes.withColumn("uid", F.udf(${fn})${mark}())`)}`;

/** Those with a severity give some account another `uid` in /lake/b than in /lake/a. */
export const DRAWS = [
  [stored(`people.${ID}`), "warning", "each of two writes"],
  [stored('people.withColumn("uid", F.rand(1))'), "warning", "`rand()`"],
  [stored('people.selectExpr("*", "uuid() AS uid")'), "warning"],
  [stored(`notes.repartition(4).${ID}`), "warning", "the repartition"],
  [stored(`people.orderBy("account").${ID}`), "warning", "the sort"],
  [withUdf("lambda: str(uuid.uuid4())"), "warning", "`uuid.uuid4()`"],
  [withUdf("lambda: str(random.random())", ".asNondeterministic()"), "warning", "calls the UDF again"],
  [withUdf('lambda: str(uuid.uuid5(uuid.NAMESPACE_DNS, "a"))')],
  [withUdf("lambda: random.seed(1) or str(random.random())")],
  [stored(`notes.${ID}`)],
  [stored(`people.${ID}.localCheckpoint()`)],
  [stored(`people.${ID}.cache()`)],
  [stored(`people.repartition(4, "account").sortWithinPartitions("account").${ID}`)],
  [stored('people.withColumn("uid", F.xxhash64("account"))')],
];

/** Each with what the hover says, and the numbers that Spark may give. */
export const COUNTS = [
  ["people.repartition(7)", "Gives 7", 7, 7],
  ['people.repartition(9, "account").coalesce(20)', "Gives 9", 9, 9],
  ["people.limit(5)", "Gives 1", 1, 1],
  ['notes.repartition("account")', "Gives 1 to 200", 1, 200],
  ['people.repartitionByRange(9, "account")', "Gives 1 to 9", 1, 9],
  ['spark.range(3).repartitionByRange(9, "id")', "Gives 1 to 9", 1, 9],
];
