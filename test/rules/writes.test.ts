// When the rules about writes speak, and above all when they do not.
import { describe, expect, test } from "vitest";
import { check, dedent, fixture } from "../fixture.ts";

const PRELUDE = `from pyspark.sql import functions as F
raw = spark.read.parquet("/raw")
sales = spark.range(0, 400, 1, 2).withColumn("day", (F.col("id") % 4).cast("int"))
`;

const job = (code, options?) => check({ "job.py": PRELUDE + dedent(code) }, options);
const severities = (project, name) =>
  project.diagnostics().flatMap(({ rule, severity }) => (rule === name ? severity : []));

describe("high-cardinality-partition", () => {
  test("goes by the name only when the values are not known", () =>
    job(`
      raw.write.partitionBy("customerId").parquet("/a")  # expect: high-cardinality-partition
      raw.withColumnRenamed("session_id", "s").write.partitionBy("s").parquet("/b")  # expect: high-cardinality-partition
      raw.withColumn("t", F.expr("uuid()")).write.partitionBy("t").parquet("/c")  # expect: high-cardinality-partition
      raw.write.partitionBy("store_id", "load_timestamp").parquet("/d")
      spark.createDataFrame([(1, "a"), (2, "a")], ["user_id", "x"]).write.partitionBy("user_id").parquet("/h")  # expect: high-cardinality-partition
      raw.withColumn("user_id", F.col("user_id") % 16).write.partitionBy("user_id").parquet("/e")
      raw.where(F.col("user_id").isin(1, 2)).write.partitionBy("user_id").parquet("/f")
      raw.withColumn("ts", F.date_trunc("hour", "ts")).write.partitionBy("ts").parquet("/g")
      spark.sql("CREATE TABLE t (x INT, user_id BIGINT) USING parquet PARTITIONED BY (user_id)")  # expect: high-cardinality-partition
    `));

  test("takes distinct counts from the config", () =>
    check(`
      #- shufflelens.toml
      [tables.visits.distinct]
      user_id = 12
      page = 900000
      #- job.py
      spark.table("visits").write.partitionBy("user_id").parquet("/a")
      spark.table("visits").write.partitionBy("page").parquet("/b")  # expect: high-cardinality-partition
    `));
});

describe("overwrite-deletes-partitions", () => {
  test("fires on a slice that changes from run to run", () =>
    job(`
      def load(day, start):
          raw.withColumn("day", F.lit(day)).write.partitionBy("day").parquet("/a", "overwrite")  # expect: overwrite-deletes-partitions
          raw.withColumn("day", F.current_date()).write.partitionBy("day").parquet("/b", "overwrite")  # expect: overwrite-deletes-partitions
          recent = raw.where(F.col("ts") >= start).withColumn("day", F.to_date("ts"))
          recent.write.partitionBy("day").parquet("/c", "overwrite")  # expect: overwrite-deletes-partitions
    `));

  test("is quiet on a rebuild, on a folder of the slice's own, and where it cannot know", () =>
    job(`
      def load(day, how, options):
          raw.where("year >= 2015").write.partitionBy("year").parquet("/a", "overwrite")
          one = raw.where(F.col("day") == day)
          one.write.partitionBy("day").parquet(f"/b/{day}", "overwrite")
          one.write.partitionBy("day").option("partitionOverwriteMode", how).parquet("/c", "overwrite")
          one.write.partitionBy("day").options(**options).parquet("/d", "overwrite")
          one.union(raw).write.partitionBy("day").parquet("/e", "overwrite")
          one.write.format("delta").partitionBy("day").option("replaceWhere", f"day = '{day}'").save("/f", mode="overwrite")
      sales.write.partitionBy("day").parquet("/g")
      sales.where("id > 7").write.partitionBy("day").parquet("/g", "overwrite")
    `));

  test("follows the slice through the steps that keep it", () =>
    job(`
      def load(day, other, extra, validated):
          one = raw.where(F.col("day") == day)
          one.fillna(0).write.partitionBy("day").parquet("/a", "overwrite")  # expect: overwrite-deletes-partitions
          one.exceptAll(raw).write.partitionBy("day").parquet("/b", "overwrite")  # expect: overwrite-deletes-partitions
          one.groupBy("day").pivot("k").count().write.partitionBy("day").parquet("/c", "overwrite")  # expect: overwrite-deletes-partitions
          one.union(raw.where(F.col("day") == other)).write.partitionBy("day").parquet("/d", "overwrite")  # expect: overwrite-deletes-partitions
          spark.table("u").join(one, "day").write.partitionBy("day").parquet("/e", "overwrite")  # expect: overwrite-deletes-partitions
          one.withColumn("day", F.trim("day")).write.partitionBy("day").parquet("/f", "overwrite")  # expect: overwrite-deletes-partitions
          one.write.partitionBy("day").parquet(f"/g/{validated}", "overwrite")  # expect: overwrite-deletes-partitions
          if extra: one = one.withColumn("x", F.lit(1))
          if other: one = one.dropDuplicates(["k"])
          one.write.partitionBy("day").parquet("/h", "overwrite")  # expect: overwrite-deletes-partitions
          spark.table("u").join(one, "day", "left").write.partitionBy("day").parquet("/i", "overwrite")
          raw.where(F.col("day") < day).union(one).write.partitionBy("day").parquet("/j", "overwrite")
    `));

  test("is quiet on a flag from an outer join, a value for each row, and a rebuild in pieces", () =>
    job(`
      flagged = raw.join(spark.table("vip").select("k", F.lit(1).alias("vip")), "k", "left")
      flagged.write.partitionBy("vip").parquet("/a", "overwrite")
      raw.withColumn("r", F.expr("randstr(1)")).write.partitionBy("r").parquet("/b", "overwrite")
      raw.withColumn("r", F.expr("next_shard()")).write.partitionBy("r").parquet("/c", "overwrite")
      raw.withColumn("r", F.expr("uniform(0, 1000)")).repartition(64, "r").write.parquet("/d")
      for i, zone in enumerate(["north", "south"]):
          raw.where(F.col("zone") == zone).write.partitionBy("zone").parquet("/e", "append" if i else "overwrite")
      north = raw.where("zone = 'north'")
      north.write.partitionBy("zone").parquet("/f", "overwrite")  # expect: overwrite-deletes-partitions
      north.write.partitionBy("zone").parquet("/f", "append")
    `));

  test("knows each form of dynamic overwrite that Spark ignores", () =>
    job(`
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "DYNAMIC")
      one = sales.where("day = 3")
      for name in ["a", "b"]:
          sales.write.partitionBy("day").saveAsTable(name)
      sales.write.partitionBy("day").parquet("/c")
      one.write.mode("overwrite").partitionBy("day").saveAsTable("a")  # expect: overwrite-deletes-partitions
      one.write.mode("overwrite").insertInto("b")
      one.write.mode("overwrite").parquet("/c")  # expect: overwrite-deletes-partitions
    `));

  test("follows SQL's static and dynamic partitions", () =>
    job(`
      sales.write.partitionBy("day").saveAsTable("t")
      sales.createOrReplaceTempView("v")
      spark.sql("INSERT OVERWRITE t PARTITION (day = 3) SELECT id FROM v WHERE day = 3")
      spark.sql("INSERT OVERWRITE t PARTITION (day) SELECT id, day FROM v WHERE day = 3")  # expect: overwrite-deletes-partitions
    `));
});

describe("overwrite-own-input", () => {
  const overwrite = (steps, version?) =>
    job(
      `
      sales.write.parquet("/s")
      again = spark.read.parquet("/s")${steps}
      again.write.mode("overwrite").parquet("/s/")  # expect: overwrite-own-input
      `,
      { version },
    );

  test.each([
    ['.where("id > 1")', "4.1", "error"],
    [".cache()", "4.1", "error"],
    [".cache()", "3.5", "warning"],
    [".cache(); again.count()", "4.1", "warning"],
    [".repartition(3)", "4.1", "warning"],
  ])("after %s on Spark %s is a(n) %s", async (steps, version, severity) => {
    expect(severities(await overwrite(steps, version), "overwrite-own-input")).toEqual([severity]);
  });

  test("sees a read in any branch that the frame may come from", () =>
    job(`
      def load(path, fresh, cached):
          if fresh: return sales.groupBy("id").count().join(sales, "id")
          return spark.table("other") if cached else spark.read.parquet(path)
      load("/s", args.fresh, args.cached).write.mode("overwrite").parquet("/s")  # expect: overwrite-own-input
      load("/t", True, args.cached).write.mode("overwrite").parquet("/t")
    `));

  test("sees a read in a subquery of a join's condition", () =>
    job(`
      spark.sql("SELECT a.k FROM a JOIN b ON a.k = b.k AND a.v > (SELECT max(v) FROM parquet.\`/p\`)").write.parquet("/p", "overwrite")  # expect: overwrite-own-input
    `));

  test("is quiet where Spark is safe", () =>
    job(`
      spark.read.parquet("/f").limit(0).write.mode("overwrite").parquet("/f")
      spark.read.parquet("/a").localCheckpoint().write.mode("overwrite").parquet("/a")
      spark.read.parquet("/b").write.mode("append").parquet("/b")
      spark.read.parquet("/c").write.mode("overwrite").parquet("/c2")
      spark.read.format("delta").load("/d").write.format("delta").mode("overwrite").save("/d")
      spark.read.parquet("/e").write.partitionBy("day").option("partitionOverwriteMode", "dynamic").parquet("/e", "overwrite")
    `));
});

describe("append-layout-mismatch", () => {
  test("compares with another file's write", async () => {
    const project = await check(`
      #- create.py
      spark.read.parquet("/raw").write.partitionBy("year", "month").mode("overwrite").saveAsTable("t")
      #- load.py
      spark.read.parquet("/new").write.partitionBy("month", "year").mode("append").saveAsTable("t")  # expect: append-layout-mismatch
      spark.read.parquet("/new").write.partitionBy("YEAR", "month").mode("append").saveAsTable("t")
    `);
    const [{ severity, related }] = project.diagnostics();
    expect([severity, project.lineOf(related[0].location)]).toEqual(["warning", "create.py:1"]);
  });

  test("does not compare with a later write, or with a layout that it cannot know", () =>
    job(`
      raw.write.mode("append").saveAsTable("a")
      raw.write.mode("overwrite").partitionBy("day").saveAsTable("a")
      def load(columns):
          raw.write.mode("append").partitionBy(*columns).saveAsTable("a")
          writer = raw.write.mode("append")
          if columns:
              writer = writer.partitionBy("day")
          writer.saveAsTable("a")
    `));
});

test("insert-column-order needs a column that belongs elsewhere", async () => {
  const project = await job(`
    spark.sql("CREATE TABLE t (name STRING, units INT) USING parquet")
    raw.select(F.lit("x").alias("a"), F.lit(1).alias("b")).write.insertInto("t")
    raw.write.insertInto("t")
    spark.sql("INSERT INTO t (units, name) SELECT 1 AS units, 'x' AS name")
    spark.sql("INSERT INTO t SELECT 1 AS units, 'x' AS name")  # expect: insert-column-order
    raw.write.partitionBy("day").saveAsTable("u")
    raw.select("day", "units").write.insertInto("u")  # expect: insert-column-order
  `);
  expect(severities(project, "insert-column-order")).toEqual(["error", "warning"]);
});

test("lossy-partition-read is quiet when nothing is lost", async () => {
  const project = await job(`
    sales.write.partitionBy("day").parquet("/s")
    spark.read.parquet("/s/day=3")
    spark.read.parquet("/s/day=*").write.json("/j")  # expect: lossy-partition-read
    spark.sql("CREATE TABLE a (id BIGINT, day INT) USING parquet PARTITIONED BY (day) LOCATION '/s'")
    spark.catalog.recoverPartitions("a")
    spark.table("a").show()
    sales.withColumn("year", F.lit("2024")).write.partitionBy("year").parquet("/y")
    spark.read.parquet("/y").write.json("/k")
  `);
  expect(severities(project, "lossy-partition-read")).toEqual(["warning", "info"]);
});

test("a glob for files matches nothing above the partition folders", async () => {
  const project = await job(`
    sales.write.partitionBy("day").parquet("/s")
    spark.read.parquet("/s/*.parquet")  # expect: lossy-partition-read
    spark.read.parquet("/s/day=3/*.parquet")
  `);
  expect(project.diagnostics()).toMatchObject([
    { severity: "error", message: expect.stringContaining("matches nothing") },
  ]);
});

test.each([
  ["3.5", "  # expect: invalid-layout-column"],
  ["4.0", ""],
])("a column in a frame's partitioning hint, on Spark %s", (version, expected) =>
  check(
    `
    raw = spark.read.parquet("/raw")
    raw.hint("rebalance", "day").write.parquet("/a")${expected}
    raw.hint("repartition", 3, "day").write.parquet("/b")${expected}
    raw.hint("rebalance", 3).write.parquet("/c")
    spark.sql("SELECT /*+ REBALANCE(day) */ * FROM t").write.parquet("/d")
    `,
    { version },
  ),
);

test("too-many-partition-columns counts the parts of a date once", () =>
  job(`
    raw.write.partitionBy("year", "month", "day", "hour").parquet("/a")
    raw.write.partitionBy("year", "month", "day", "country", "city").parquet("/b")
    raw.write.partitionBy("year", "month", "day", "hour", "zone").parquet("/c")  # expect: too-many-partition-columns
    raw.write.partitionBy("a", "b", "c", "e").parquet("/d")  # expect: too-many-partition-columns
    raw.withColumn("e", F.lit(1)).write.partitionBy("a", "b", "c", "e").parquet("/e")
  `));

test("low-cardinality-key needs a bound on the values that is not just the rows", () =>
  job(`
    raw.withColumn("m", F.month("ts")).repartition(400, "m").show()  # expect: low-cardinality-key
    raw.repartition(400, "m").show()
    sales.repartition(64, "day").write.partitionBy("day").parquet("/a")
    spark.range(3).write.bucketBy(16, "id").saveAsTable("few")
  `));

test("small-files is a warning only from hundreds of needless files", async () => {
  const project = await job(`
    raw.write.bucketBy(512, "k").saveAsTable("a")
    raw.write.bucketBy(8, "k").saveAsTable("few")
    spark.range(20_000).write.bucketBy(8, "id").saveAsTable("toy")
    raw.repartition(10).write.bucketBy(8, "k").saveAsTable("b")
    raw.repartition(64, "k").write.bucketBy(512, "k").saveAsTable("c")
    raw.repartition(500).withColumn("day", F.lit(1)).write.partitionBy("day").parquet("/d")
    raw.withColumn("study", F.input_file_name()).repartition(500).write.partitionBy("study").parquet("/i")
    raw.repartition(500).write.partitionBy("day").parquet("/e")  # expect: small-files
    raw.repartitionByRange(500, "day", "k").write.partitionBy("day").parquet("/g")
    raw.repartition(500, "day", F.pmod(F.hash("k"), F.lit(2))).write.partitionBy("day").parquet("/h")
    spark.range(0, 10**11, 1, 100).withColumn("k", F.rand()).write.bucketBy(8, "id").saveAsTable("f")  # expect: oversized-partitions
  `);
  expect(severities(project, "small-files")).toEqual(["info", "info", "warning"]);
});

test("no error rests on something unknown", () =>
  job(`
    def save(frame, count, column, keys):
        raw.write.bucketBy(count, column).sortBy(*keys).saveAsTable("a")
        sales.write.partitionBy(column).parquet("/b")
        raw.write.partitionBy("anything").parquet("/c")
        writer = raw.write
        if count:
            writer = writer.bucketBy(count, column)
        writer.sortBy(column).saveAsTable("d")
    spark.conf.set("spark.sql.sources.bucketing.maxBuckets", "300000")
    raw.write.bucketBy(200_000, "k").saveAsTable("e")
  `));

test("a managed table's folder is known under any path to the warehouse", () =>
  job(`
    raw.write.bucketBy(8, "k").saveAsTable("shop.sales")
    spark.read.parquet("hdfs:///user/hive/warehouse/shop.db/sales")  # expect: bucketed-table-read-by-path
    spark.read.parquet(f"{home}/spark-warehouse/shop.db/sales/")  # expect: bucketed-table-read-by-path
    spark.read.parquet("spark-warehouse/sales")
  `));

test("invalid-count covers repartitions and the shuffle setting", () =>
  job(`
    raw.repartition(0).show()  # expect: invalid-count
    raw.repartition(10 / 4).show()  # expect: invalid-count
    spark.conf.set("spark.sql.shuffle.partitions", 0)  # expect: invalid-count
    spark.conf.set("spark.sql.shuffle.partitions", "auto")
  `));

test("a refused write defines no table", () =>
  job(`
    sales.write.partitionBy("day").bucketBy(4, "day").saveAsTable("t")  # expect: bucket-column-is-partition-column
    sales.write.mode("append").saveAsTable("t")
  `));

test("an error that only some calls of a helper cause is shown at those calls", async () => {
  const project = await job(`
    def dump(path, column):
        sales.write.partitionBy(column).parquet(path)
    def always(path):
        sales.write.sortBy("id").parquet(path)  # expect: sort-by-without-bucket-by
    dump("/a", "day")
    dump("/b", "country")  # expect: unknown-layout-column
    always("/c")
    always("/d")
  `);
  const { related } = project.diagnostics().find(({ rule }) => rule === "unknown-layout-column");
  expect(project.textAt(related[0].location)).toBe("column");
});

test("columns that only another job's write gives prove no error", async () => {
  const head = "from pyspark.sql import SparkSession\nspark = SparkSession.builder.getOrCreate()\n";
  const seed = 'spark.createDataFrame([(1, "a")], "id int, x string").write.saveAsTable("t")\n';
  const copy = 'spark.table("t").write.partitionBy("day").parquet("/o")\n';
  const levels = async (files) => (await fixture(files)).diagnostics().map(({ severity }) => severity);
  expect(await levels({ "seed.py": head + seed, "job.py": head + copy })).toEqual(["warning"]);
  expect(await levels({ "job.py": head + seed + copy })).toEqual(["error"]);
});

test("a table that one branch creates and the other fills has the layout of the first", () =>
  job(`
    if spark.catalog.tableExists("t"):
        raw.write.insertInto("t")
    else:
        raw.write.partitionBy("day").saveAsTable("t")
    raw.write.mode("append").saveAsTable("t")  # expect: append-layout-mismatch
  `));

test("JSON that is parsed from strings in the source is small", () =>
  job(`spark.read.json(spark.sparkContext.parallelize(['{"a": 1}'])).coalesce(1).write.json("/a")`));

test("a folder that the code deletes has no layout", () =>
  job(`
    import shutil
    raw.write.partitionBy("day").parquet("/out/a")
    shutil.rmtree("/out")
    raw.write.mode("append").parquet("/out/a")
  `));

test("high-cardinality-partition follows functions that keep a key's values, and no others", () =>
  job(`
    raw.write.partitionBy("user").parquet("/a8")  # expect: high-cardinality-partition
    raw.write.partitionBy("user_type", "customer_segment", "session_date").parquet("/b1")
    raw.write.partitionBy("customer_type_id").parquet("/b3")
    raw.write.partitionBy("user_id_bucket").parquet("/b4")
    raw.withColumn("b", F.abs(F.hash("user_id")) % 64).write.partitionBy("b").parquet("/b5")
    raw.withColumn("b", F.hash("user_id") % 100000).write.partitionBy("b").parquet("/b6")  # expect: high-cardinality-partition
    raw.withColumn("b", F.sha2("user_id", 256)).write.partitionBy("b").parquet("/b7")  # expect: high-cardinality-partition
    raw.withColumn("user_id", F.lower(F.trim("user_id"))).write.partitionBy("user_id").parquet("/b9")  # expect: high-cardinality-partition
    raw.withColumn("p", F.substring("user_id", 1, 2)).write.partitionBy("p").parquet("/c1")
    raw.withColumn("t", F.unix_timestamp("ts")).write.partitionBy("t").parquet("/c4")  # expect: high-cardinality-partition
    raw.withColumn("t", F.to_timestamp("when")).write.partitionBy("t").parquet("/c5")  # expect: high-cardinality-partition
    raw.withColumn("t", F.from_unixtime("when")).write.partitionBy("t").parquet("/c7")  # expect: high-cardinality-partition
    raw.withColumn("t", F.from_unixtime("when", "yyyy-MM-dd")).write.partitionBy("t").parquet("/c8")
    raw.withColumn("t", F.date_format("ts", "yyyy-MM-dd HH:mm:ss")).write.partitionBy("t").parquet("/c9")  # expect: high-cardinality-partition
    raw.withColumn("user_id", F.coalesce("user_id", "anon_id")).write.partitionBy("user_id").parquet("/e4")  # expect: high-cardinality-partition
    raw.withColumn("user_id", F.get_json_object("v", "$.u")).write.partitionBy("user_id").parquet("/e5")  # expect: high-cardinality-partition
  `));

test("overwrite-deletes-partitions follows a slice through functions, and leaves a rebuild up to a day alone", () =>
  job(`
    def load(run_date, year):
        raw.filter(F.to_date("ts") == run_date).withColumn("dt", F.to_date("ts")).write.mode("overwrite").partitionBy("dt").parquet("/f7")  # expect: overwrite-deletes-partitions
        raw.filter(F.col("dt") == "2024-01-05").write.mode("overwrite").partitionBy("dt", "country").parquet("/g2")  # expect: overwrite-deletes-partitions
        raw.filter(F.col("status") == "ok").write.mode("overwrite").partitionBy("dt").parquet("/g3")
        raw.filter(F.col("dt").isNotNull()).write.mode("overwrite").partitionBy("dt").parquet("/g4")
        raw.filter(F.col("dt") <= run_date).write.mode("overwrite").partitionBy("dt").parquet("/g5")
        raw.filter(F.col("dt") <= F.current_date()).write.mode("overwrite").partitionBy("dt").parquet("/g6")
        raw.filter(F.col("dt") == run_date).withColumn("y", F.year("dt")).withColumn("m", F.month("dt")).write.mode("overwrite").partitionBy("y", "m").parquet("/h6")  # expect: overwrite-deletes-partitions
        raw.filter(F.col("dt") == run_date).withColumn("m", F.substring("dt", 1, 7)).write.mode("overwrite").partitionBy("m").parquet("/h7")  # expect: overwrite-deletes-partitions
        raw.filter(F.year("dt") == year).write.mode("overwrite").partitionBy("dt").parquet("/h8")  # expect: overwrite-deletes-partitions
  `));

test("small-files sees tiny files without the columns, and folders that multiply", () =>
  job(`
    spark.range(5_000_000).withColumn("a", F.col("id") % 500).withColumn("b", F.floor(F.col("id") / 10000)).write.partitionBy("a", "b").parquet("/e2")  # expect: small-files
    raw.limit(1000).repartition(500).write.parquet("/j8")  # expect: small-files
    spark.createDataFrame([(1, 2), (3, 4)], ["a", "b"]).repartition(200).write.parquet("/k2")
    raw.repartition(1000).write.parquet("/k3")
    raw.coalesce(4).write.partitionBy("dt").parquet("/k4")
  `));

test("overwrite-deletes-partitions knows that a stream's batch is not the whole", () =>
  job(`
    def each(batch, batch_id):
        batch.write.mode("overwrite").partitionBy("day").parquet("/a")  # expect: overwrite-deletes-partitions
        batch.write.mode("overwrite").partitionBy("day").parquet(f"/b/{batch_id}")
    def totals(batch, batch_id):
        batch.write.mode("overwrite").partitionBy("day").parquet("/c")
    stream = spark.readStream.format("kafka").load()
    stream.writeStream.foreachBatch(each).start()
    stream.groupBy("day").count().writeStream.foreachBatch(totals).outputMode("complete").start()
  `));

describe("a fault that rests on a condition is info", () => {
  const stamped = 'raw.withColumn("loaded", F.current_date())';
  const byDay = '.writeTo("lake.db.t").using("iceberg").partitionedBy("loaded").createOrReplace()';
  test.each([
    ['raw.write.partitionBy("patient_id").parquet("/a")', "info"],
    ['raw.write.partitionBy("user_id").parquet("/a")', "warning"],
    ['raw.rdd.map(tidy).toDF(["a", "created_at"]).write.partitionBy("created_at").parquet("/a")', "info"],
    ['raw.write.partitionBy("created_at").parquet("/a")', "warning"],
    ['raw.write.partitionBy("year", "month", "day", "hour", "zone").parquet("/a")', "info"],
    [stamped + byDay, "info"],
    [
      `${stamped}.write.format("delta").mode("overwrite").option("overwriteSchema", True).partitionBy("loaded").save("/a")`,
      "info",
    ],
    [`raw.where(F.col("loaded") == input())${byDay}`, "warning"],
    [`${stamped}.write.mode("overwrite").partitionBy("loaded").parquet("/a")`, "warning"],
  ])("%s: %s", async (code, level) => {
    const project = await fixture(PRELUDE + code);
    expect(project.diagnostics().map(({ severity }) => severity)).toEqual([level]);
  });
});
