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
