import { describe, test } from "vitest";
import { check } from "../fixture.ts";

describe("a glob's lost column", () => {
  test("is no warning where nothing needs it", () =>
    check(`
      spark.table("x").write.partitionBy("day").parquet("/o")
      print(spark.read.parquet("/o/*").count())
      spark.read.parquet("/o/*").groupBy("id").count().write.parquet("/p")
    `));

  test("is one where the job names it", () =>
    check(`
      spark.table("x").write.partitionBy("day").parquet("/o")
      spark.read.parquet("/o/*").groupBy("day").count().write.parquet("/p")  # expect: lossy-partition-read
    `));
});

describe("other spellings", () => {
  test("a count for JDBC, on a query of one row", () =>
    check(`
      spark.read.jdbc("u", "t", properties={"numPartitions": "8"}).write.parquet("/a")  # expect: unsplit-read
      OPTS = {"url": "u", "numPartitions": 8}
      spark.read.format("jdbc").options(**OPTS).option("query", "select max(id) from t").load().first()
      spark.read.format("jdbc").options(**OPTS).option("dbtable", "(select min(id), max(id) from t) b").load().collect()
    `));

  test("joblib and InheritableThread", () =>
    check(`
      import threading, asyncio
      from joblib import Parallel, delayed
      def h(p): spark.read.parquet(p).write.mode("append").parquet("/q")  # expect: concurrent-append
      Parallel(n_jobs=4, prefer="threads")(delayed(h)(p) for p in ["/a", "/b"])
      from pyspark import InheritableThread
      def j(p): spark.read.parquet(p).write.mode("append").parquet("/t")  # expect: concurrent-append
      for p in ["/a", "/b"]: InheritableThread(target=j, args=(p,)).start()
    `));

  test("a class that extends Thread", () =>
    check(`
      import threading
      class Loader(threading.Thread):
          def __init__(self, day):
              super().__init__()
              self.day = day
          def run(self):
              rows = spark.read.parquet(f"/in/{self.day}")
              rows.write.mode("append").parquet("/all")  # expect: concurrent-append
              rows.write.mode("append").parquet(f"/own/{self.day}")
      loaders = [Loader(day) for day in input().split()]
      for loader in loaders: loader.start()
      for loader in loaders: loader.join()
      class InTurn(threading.Thread):
          def run(self): spark.table("t").write.mode("append").parquet("/turns")
      for thread in [InTurn(), InTurn()]:
          thread.start()
          thread.join()
    `));

  test("asyncio's threads", () =>
    check(`
      import asyncio
      def a(p): spark.read.parquet(p).write.mode("append").parquet("/a")  # expect: concurrent-append
      def b(p): spark.read.parquet(p).write.mode("append").parquet("/b")  # expect: concurrent-append
      def c(p): spark.read.parquet(p).write.mode("append").parquet("/c")
      def d(p): spark.read.parquet(p).write.mode("append").parquet("/d")
      async def main():
          await asyncio.gather(*(asyncio.to_thread(a, p) for p in ["/1", "/2"]))
          loop = asyncio.get_running_loop()
          await asyncio.gather(*[loop.run_in_executor(None, b, p) for p in input().split()])
          for step in [asyncio.to_thread(c, p) for p in ["/1", "/2"]]: await step
          for p in input().split(): await loop.run_in_executor(None, d, p)
      asyncio.run(main())
    `));

  test("a UDF that imports its own uuid", () =>
    check(`
      from pyspark.sql.functions import udf
      @udf("string")
      def new_id():
          from uuid import uuid4
          return str(uuid4())
      orders = spark.table("orders").withColumn("key", new_id())  # expect: unstable-value
      orders.select("key", "day").write.parquet("/heads")
      orders.select("key", "sku").write.parquet("/lines")
    `));

  test("one day into the month that an insert names", () =>
    check(`
      day = input()
      spark.sql("CREATE TABLE IF NOT EXISTS sales (id BIGINT, day STRING) USING parquet PARTITIONED BY (month STRING)")
      spark.sql(f"INSERT OVERWRITE sales PARTITION (month = '{day[:7]}') SELECT id, day FROM raw WHERE day = '{day}'")  # expect: overwrite-partial-partition
      spark.sql("INSERT OVERWRITE unseen PARTITION (month = '2026-03') SELECT id, day FROM raw WHERE day = '2026-03-05'")  # expect: overwrite-partial-partition
      spark.sql("INSERT OVERWRITE sales PARTITION (month = '2026-03') SELECT id, day FROM raw WHERE day LIKE '2026-03%'")
      spark.sql(f"INSERT OVERWRITE daily PARTITION (dt = '{day}') SELECT id, day FROM raw WHERE day = '{day}'")
      spark.sql(f"INSERT OVERWRITE totals PARTITION (month = '{day[:7]}') SELECT id, total FROM snapshots WHERE day = '{day}'")
    `));

  test("mergeInto", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark.table("x").write.format("delta").partitionBy("day").saveAsTable("t")
      s = spark.table("y").where(F.col("day") == sys.argv[1]); s.createOrReplaceTempView("s")
      s.alias("s").mergeInto("t", F.expr("t.id = s.id and t.day = s.day")).whenMatched().updateAll().merge()  # expect: merge-scans-target
    `));

  test("a folder converted to Delta", () =>
    check(`
      from delta.tables import DeltaTable
      spark.table("x").write.parquet("/o")
      DeltaTable.convertToDelta(spark, "parquet.\`/o\`")
      spark.table("x").write.format("delta").mode("append").save("/o")
    `));
});

describe("what the code around a step shows", () => {
  test("one region of a day", () =>
    check(`
      raw = spark.read.parquet("/raw")
      raw.write.partitionBy("day").parquet("/o")
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      raw.where("day = 2 and region = 'eu'").write.mode("overwrite").partitionBy("day").parquet("/o")  # expect: overwrite-partial-partition
      raw.select("id", "day", "region").write.partitionBy("day").parquet("/p")
      raw.select("id", "day", "region").where("region = 'eu'").write.mode("overwrite").partitionBy("day").parquet("/p")  # expect: overwrite-partial-partition
      raw.where("region = 'eu'").write.partitionBy("day").parquet("/q")
      raw.where("day = 2 and region = 'eu'").write.mode("overwrite").partitionBy("day").parquet("/q")
    `));

  test("a target for each study", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark.read.parquet(sys.argv[1]).withColumn("study", F.lit(sys.argv[2])).write.mode("overwrite").partitionBy("study").parquet(sys.argv[3])
      spark.read.parquet(sys.argv[1]).withColumn("day", F.lit(sys.argv[2])).write.mode("overwrite").partitionBy("day").parquet(sys.argv[4])  # expect: overwrite-deletes-partitions
    `));

  test("rows that are parked, and then written whole", () =>
    check(`
      from pyspark.sql import functions as F
      spark.table("x").withColumn("active", F.lit("Y")).write.format("delta").mode("overwrite").partitionBy("active").saveAsTable("t")
      spark.table("t").withColumn("active", F.when(F.col("n") > 1, "N").otherwise("Y")).write.format("delta").mode("overwrite").partitionBy("active").saveAsTable("t")
    `));

  test("a list that is sorted again", () =>
    check(`
      from pyspark.sql import functions as F
      spark.table("x").coalesce(1).orderBy("ts").dropDuplicates(["k"]).write.parquet("/o")
      spark.table("x").repartition("k").sortWithinPartitions("k", "ts").dropDuplicates(["k"]).write.parquet("/o2")
      spark.table("x").orderBy("ts").limit(10).repartition(1).write.parquet("/o3")
      spark.table("x").orderBy(F.rand()).repartition(10).write.parquet("/o4")
      spark.table("x").orderBy("ts").distinct().write.parquet("/o5")
      spark.table("x").orderBy("ts").groupBy("k").agg(F.sort_array(F.collect_list("ts"))).write.parquet("/o6")
      spark.table("x").orderBy("ts").groupBy("k").agg(F.size(F.collect_list("v"))).write.parquet("/o7")
    `));

  test("ids for valid and for rejected rows", () =>
    check(`
      from pyspark.sql import functions as F
      c = spark.table("a").distinct().withColumn("id", F.expr("uuid()"))
      c.where("ok").write.parquet("/d"); c.where("not ok").write.parquet("/e")
    `));
});
