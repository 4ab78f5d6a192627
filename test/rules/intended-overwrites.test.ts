import { describe, test } from "vitest";
import { check } from "../fixture.ts";

describe("nothing else is meant to stay", () => {
  test("a flag that the first pass clears", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      first = True
      for day in sys.argv[1:]:
          df = spark.read.parquet("/raw").where(F.col("day") == day)
          df.write.mode("overwrite" if first else "append").partitionBy("day").parquet("/out")
          first = False
    `));

  test("a test of the pass's number", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      for i, day in enumerate(sys.argv[1:]):
          df = spark.read.parquet("/raw").where(F.col("day") == day)
          if i == 0:
              df.write.mode("overwrite").partitionBy("day").parquet("/out")
          else:
              df.write.mode("append").partitionBy("day").parquet("/out")
    `));

  test("a mode that the first pass changes", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      mode = "overwrite"
      for day in sys.argv[1:]:
          df = spark.read.parquet("/raw").where(F.col("day") == day)
          df.write.mode(mode).partitionBy("day").saveAsTable("out")
          mode = "append"
    `));

  test("a count of batches", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      n, day = 1, sys.argv[1]
      while day < sys.argv[2]:
          df = spark.read.parquet("/raw").where(F.col("day") == day)
          mode = "overwrite" if n == 1 else "append"
          df.write.mode(mode).partitionBy("day").saveAsTable("out")
          n += 1
          day = nxt(day)
    `));

  test("the first piece before the loop", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      days = sys.argv[1:]
      def part(d): return spark.read.parquet("/raw").where(F.col("day") == d)
      part(days[0]).write.mode("overwrite").partitionBy("day").parquet("/out")
      for d in days[1:]:
          part(d).write.mode("append").partitionBy("day").parquet("/out")
    `));

  test("a switch between a refresh and an append", () =>
    check(`
      import os, sys
      from pyspark.sql import functions as F
      df = spark.read.parquet("/raw").where(F.col("day") >= sys.argv[1])
      if os.environ.get("FULL_REFRESH"):
          df.write.mode("overwrite").partitionBy("day").parquet("/out")
      else:
          df.write.mode("append").partitionBy("day").parquet("/out")
    `));

  test("a switch between a first load and a merge", () =>
    check(`
      import os, sys
      from delta.tables import DeltaTable
      from pyspark.sql import functions as F
      df = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      if os.environ.get("INIT") == "1":
          df.write.format("delta").mode("overwrite").partitionBy("day").save("/out")
      else:
          DeltaTable.forPath(spark, "/out").alias("t").merge(df.alias("s"), "t.id = s.id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute()
    `));

  test("a first load that a storage client decides", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      import boto3
      df = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      r = boto3.client("s3").list_objects_v2(Bucket="b", Prefix="out/")
      if "Contents" not in r:
          df.write.mode("overwrite").partitionBy("day").parquet("s3://b/out/")
      else:
          df.write.mode("append").partitionBy("day").parquet("s3://b/out/")
    `));

  test("a first load after an insert has failed", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      df = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      try:
          df.write.insertInto("t")
      except Exception:
          df.write.mode("overwrite").partitionBy("day").saveAsTable("t")
    `));

  test("a table with no rows", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      df = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      if spark.table("t").count() == 0:
          df.write.mode("overwrite").partitionBy("day").saveAsTable("t")
    `));

  test("a table that was just dropped", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      day = sys.argv[1]
      spark.sql("DROP TABLE IF EXISTS stg")
      spark.read.parquet("/raw").where(F.col("day") == day).write.mode("overwrite").partitionBy("day").saveAsTable("stg")
    `));

  test("a staging folder that is read back", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      day = sys.argv[1]
      spark.read.parquet("/raw").where(F.col("day") == day).write.mode("overwrite").partitionBy("day").parquet("/tmp/stage")
      spark.read.parquet("/tmp/stage").write.mode("append").partitionBy("day").parquet("/out")
    `));

  test("a folder for each run", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      import uuid
      spark.read.parquet("/raw").where(F.col("day") == sys.argv[1]).write.mode("overwrite").partitionBy("day").parquet(f"/stage/{uuid.uuid4()}")
    `));

  test("a table's own latest rows", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark.read.format("delta").load("/out").where(F.col("day") >= sys.argv[1]).write.format("delta").mode("overwrite").partitionBy("day").save("/out")
    `));

  test("a helper whose caller turns dynamic mode on", () =>
    check(`
      import sys
      import importlib
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      importlib.import_module("jobs." + sys.argv[1]).run(spark, sys.argv[2])
      #- jobs/a.py
      from pyspark.sql import functions as F
      def run(spark, day):
          spark.read.parquet("/raw").where(F.col("day") == day).write.mode("overwrite").partitionBy("day").parquet("/out")
    `));

  test("the rest of the month, in a union", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      day = sys.argv[1]
      new = spark.table("raw").where(F.col("day") == day).withColumn("month", F.month("day"))
      old = spark.table("out").where((F.col("month") == int(day[5:7])) & (F.col("day") != day))
      new.unionByName(old).write.mode("overwrite").partitionBy("month").parquet("/out")
    `));
});

describe("the loss is still reported", () => {
  test("where every pass overwrites", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      for day in sys.argv[1:]:
          df = spark.read.parquet("/raw").where(F.col("day") == day)
          df.write.mode("overwrite").partitionBy("day").parquet("/out")  # expect: overwrite-deletes-partitions
    `));

  test("where the folder is cleared only before the loop", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      import shutil
      shutil.rmtree("/a", ignore_errors=True)
      for d in sys.argv[1:]:
          spark.read.parquet("/raw").where(F.col("day") == d).write.mode("overwrite").partitionBy("day").parquet("/a")  # expect: overwrite-deletes-partitions
    `));

  test("where the branch has found the table", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      df = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      if spark.catalog.tableExists("t"):
          df.write.mode("overwrite").partitionBy("day").saveAsTable("t")  # expect: overwrite-deletes-partitions
      else:
          df.write.mode("append").partitionBy("day").saveAsTable("t")
    `));

  test("where the test is about another folder", () =>
    check(`
      import os, sys
      from pyspark.sql import functions as F
      raw = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      if os.path.exists("/data/other"):
          raw.write.mode("append").partitionBy("day").parquet("/data/t")
      else:
          raw.write.mode("overwrite").partitionBy("day").parquet("/data/t")  # expect: overwrite-deletes-partitions
    `));

  test("where the other way only creates", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      raw = spark.read.parquet("/raw").where(F.col("day") == sys.argv[1])
      try:
          raw.write.partitionBy("day").parquet("/t")
      except Exception:
          raw.write.mode("overwrite").partitionBy("day").parquet("/t")  # expect: overwrite-deletes-partitions
    `));

  test("after a prefix or a checkpoint", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      day = sys.argv[1]
      raw = spark.read.parquet("/raw")
      raw.filter(F.col("day").like(day + "%")).write.mode("overwrite").partitionBy("day").parquet("/f")  # expect: overwrite-deletes-partitions
      raw.filter(F.col("day").startswith(day)).write.mode("overwrite").partitionBy("day").parquet("/f2")  # expect: overwrite-deletes-partitions
      raw.filter(F.col("day") == day).localCheckpoint().write.mode("overwrite").partitionBy("day").parquet("/o")  # expect: overwrite-deletes-partitions
    `));

  test("over Iceberg's hidden partitions", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      raw = spark.read.parquet("/raw")
      raw.writeTo("lake.db.t").using("iceberg").partitionedBy(F.days("ts")).create()
      raw.where(F.to_date("ts") == sys.argv[1]).writeTo("lake.db.t").overwrite(F.lit(True))  # expect: overwrite-deletes-partitions
      raw.writeTo("lake.db.u").using("iceberg").partitionedBy("day").create()
      raw.where(F.col("day") == sys.argv[1]).writeTo("lake.db.u").overwrite(F.expr("true"))  # expect: overwrite-deletes-partitions
      raw.writeTo("lake.db.v").using("iceberg").partitionedBy(F.months("ts")).create()
      raw.where(F.to_date("ts") == sys.argv[1]).writeTo("lake.db.v").overwritePartitions()  # expect: overwrite-partial-partition
      raw.writeTo("lake.db.w").using("iceberg").partitionedBy(F.days("ts")).create()
      raw.where(F.col("ts").between("2024-01-02 10:00:00", "2024-01-02 11:00:00")).writeTo("lake.db.w").overwritePartitions()  # expect: overwrite-partial-partition
    `));

  test("for a part of a period", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      raw = spark.read.parquet("/raw"); d = sys.argv[1]
      raw.where(F.col("day").between("2024-02-10", "2024-02-12")).withColumn("m", F.trunc("day", "MM")).write.mode("overwrite").partitionBy("m").parquet("/c")  # expect: overwrite-partial-partition
      raw.where((F.col("ts") >= "2024-02-10") & (F.col("ts") < "2024-02-11")).withColumn("m", F.month("ts")).write.mode("overwrite").partitionBy("m").parquet("/d")  # expect: overwrite-partial-partition
      raw.where((F.col("ts") >= "2024-02-01") & (F.col("ts") < "2024-03-01")).withColumn("m", F.month("ts")).write.mode("overwrite").partitionBy("m").parquet("/e")
      raw.where(F.col("day").between("2024-02-01", "2024-02-29")).withColumn("m", F.month("day")).write.mode("overwrite").partitionBy("m").parquet("/e2")
      raw.where((F.col("day") == d) & (F.col("hour") == sys.argv[2])).write.mode("overwrite").partitionBy("day").parquet("/g")  # expect: overwrite-partial-partition
      raw.where(F.col("day") == "2024-02-10").withColumn("month", F.lit("2024-02")).write.mode("overwrite").partitionBy("month").parquet("/l")  # expect: overwrite-partial-partition
    `));
});
