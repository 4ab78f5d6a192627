import { describe, test } from "vitest";
import { check } from "../fixture.ts";

describe("code out of sight may", () => {
  test("set up the session", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      from company.spark import enable_dynamic_overwrite
      enable_dynamic_overwrite()
      spark.read.parquet("/raw").where(F.col("day") == sys.argv[1]).write.mode("overwrite").partitionBy("day").parquet("/out")
    `));

  test("set a key that it is given", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      spark._jsparkSession.conf().set("spark.sql.sources.partitionOverwriteMode", "dynamic")
      spark.read.parquet("/raw").where(F.col("day") == sys.argv[1]).write.mode("overwrite").partitionBy("day").parquet("/out")
    `));

  test("set a key as a decorator", () =>
    check(`
      import sys
      from pyspark.sql import functions as F
      from company.spark import with_conf
      @with_conf("spark.sql.sources.partitionOverwriteMode", "dynamic")
      def load(day):
          spark.read.parquet("/raw").where(F.col("day") == day).write.mode("overwrite").partitionBy("day").parquet("/out")
      load(sys.argv[1])
    `));

  test("make the session in a base class", () =>
    check(`
      from pyspark.sql import functions as F
      from company.jobs import SparkJob
      class Load(SparkJob):
          def run(self, day):
              self.spark.read.parquet("/raw").where(F.col("day") == day).write.mode("overwrite").partitionBy("day").parquet("/out")
    `));

  test("replace a view in SQL", () =>
    check(`
      spark.range(3).createOrReplaceTempView("v")
      spark.sql(open("/x/enrich.sql").read())
      spark.table("v").write.partitionBy("day").parquet("/o")
    `));

  test("replace a view that it is told of", () =>
    check(`
      from company import materialize
      spark.read.parquet("/d").createOrReplaceTempView("v")
      materialize(spark, "v")
      spark.table("v").write.mode("overwrite").parquet("/d")
    `));

  test("replace a view under an unknown name", () =>
    check(`
      import sys
      spark.range(3).createOrReplaceTempView("v")
      spark.table("x").createOrReplaceTempView(sys.argv[1])
      spark.table("v").write.partitionBy("day").parquet("/o")
    `));

  test("add columns to what a function returns", () =>
    check(`
      import company
      @company.audited(source="x")
      def load():
          return spark.table("x").select("id", "v")
      load().write.partitionBy("load_date").parquet("/o")
    `));

  test("test for a column", () =>
    check(`
      from company import has_column
      df = spark.table("t").select("id", "v")
      if has_column(df, "day"):
          df.write.partitionBy("day").parquet("/o")
    `));

  test("delete a folder in a shell", () =>
    check(`
      import subprocess
      spark.table("x").write.parquet("/o")
      subprocess.run(["hdfs", "dfs", "-rm", "-r", "/o"])
      spark.table("x").write.mode("append").partitionBy("day").parquet("/o")
    `));

  test("delete a folder through a client", () =>
    check(`
      import boto3
      spark.table("x").write.parquet("s3://b/o")
      boto3.resource("s3").Bucket("b").objects.filter(Prefix="o/").delete()
      spark.table("x").write.mode("append").partitionBy("day").parquet("s3://b/o")
    `));

  test("change a table that it is told of", () =>
    check(`
      from company import migrate
      spark.sql("CREATE TABLE t (id int) USING parquet")
      migrate("t")
      spark.table("x").select("id", "v").write.insertInto("t")
    `));

  test("change tables in another notebook", () =>
    check(`
      spark.sql("CREATE TABLE t (id int) USING parquet")
      dbutils.notebook.run("./migrate", 60)
      spark.table("x").select("id", "v").write.insertInto("t")
    `));

  test("register partitions", () =>
    check(`
      import boto3
      spark.table("x").write.partitionBy("day").parquet("s3://b/o")
      spark.sql("CREATE TABLE t (id int, day string) USING parquet PARTITIONED BY (day) LOCATION 's3://b/o'")
      boto3.client("athena").start_query_execution(QueryString="MSCK REPAIR TABLE t")
      spark.table("t").show()
    `));

  test("not change what is only mentioned", () =>
    check(`
      import os
      spark.table("x").write.partitionBy("day").parquet("/a")
      from company import notify
      notify("wrote /a")
      spark.table("x").write.mode("append").parquet("/a")  # expect: append-layout-mismatch
      os.system("ls /a")
      spark.table("x").write.mode("append").option("path", "/a").saveAsTable("t")  # expect: append-deletes-files
    `));
});

describe("Python goes on with the changes of", () => {
  test("a branch that raises", () =>
    check(`
      import os
      cols = ["id"]
      try:
          if os.environ.get("X"):
              cols.append("day")
              raise ValueError
          raise SystemExit
      except ValueError:
          spark.table("t").select(cols).write.partitionBy("day").parquet("/o")
    `));

  test("an except that returns", () =>
    check(`
      import os
      state = {"n": 0}
      def init():
          try:
              int(os.environ["N"])
              state["ok"] = True
          except KeyError:
              state["n"] = 8
              return False
          return True
      if not init():
          spark.table("t").repartition(state["n"]).write.parquet("/o")
    `));

  test("an except that continues", () =>
    check(`
      bad = []
      for p in ["/a", "/b"]:
          try:
              spark.read.parquet(p).count()
          except Exception:
              bad.append(p)
              continue
      spark.table("t").repartition(len(bad)).write.parquet("/o")
    `));

  test("a function that fills in a global", () =>
    check(`
      import sys
      N = 0
      def setup():
          global N
          N = int(sys.argv[1])
      def run():
          spark.table("t").repartition(N).write.parquet("/o")
    `));
});

describe("a table may have more columns", () => {
  test("than a job that only appends gives it", () =>
    check(`
      spark.read.parquet("/base").write.partitionBy("day").parquet("/o")
      #- seed.py
      spark.range(3).write.mode("append").parquet("/base")
    `));

  test("after mergeSchema", () =>
    check(`
      spark.range(3).write.format("delta").saveAsTable("b")
      spark.table("x").write.format("delta").mode("append").option("mergeSchema", "true").saveAsTable("b")
      spark.table("b").write.partitionBy("day").parquet("/o")
    `));

  test("after a merge with schema evolution", () =>
    check(`
      from delta.tables import DeltaTable
      spark.range(3).write.format("delta").saveAsTable("b")
      DeltaTable.forName(spark, "b").alias("t").merge(spark.table("x").alias("s"), "t.id = s.id").withSchemaEvolution().whenNotMatchedInsertAll().execute()
      spark.table("b").write.partitionBy("day").parquet("/o")
    `));

  test("after a merge in a session that merges schemas", () =>
    check(`
      spark.conf.set("spark.databricks.delta.schema.autoMerge.enabled", "true")
      spark.sql("CREATE TABLE b (id int) USING delta")
      spark.sql("MERGE INTO b USING x ON b.id = x.id WHEN NOT MATCHED THEN INSERT *")
      spark.table("b").write.partitionBy("day").parquet("/o")
    `));
});

describe("no error", () => {
  test("after a helper that exits", () =>
    check(`
      import sys
      def fail(m):
          print(m); sys.exit(1)
      df = spark.range(3)
      if "day" not in df.columns:
          fail("no day")
      df.write.partitionBy("day").parquet("/o")
    `));

  test("after a check that raises", () =>
    check(`
      def require(df, cols):
          missing = [c for c in cols if c not in df.columns]
          if missing:
              raise ValueError(missing)
      def save(df):
          require(df, ["day"])
          df.write.partitionBy("day").parquet("/o")
      try:
          save(spark.range(3))
      except ValueError:
          pass
    `));

  test("after an assert that fails", () =>
    check(`
      def save(df, n):
          assert n > 0
          df.repartition(n).write.parquet("/o")
      try:
          save(spark.range(3), 0)
      except AssertionError:
          pass
    `));

  test("in a base class whose hook a subclass fills", () =>
    check(`
      class B:
          def enrich(self, df): return df
          def run(self):
              self.enrich(spark.range(3)).write.partitionBy("day").parquet("/o")
      class C(B):
          def enrich(self, df): return df.withColumn("day", df.id)
    `));

  test("after a field is renamed in place", () =>
    check(`
      from pyspark.sql.types import *
      s = StructType([StructField("id", LongType())]); s.add("day", "int")
      spark.createDataFrame([], s).write.partitionBy("day").parquet("/o")
      t = StructType([StructField("id", LongType()), StructField("d", LongType())]); t["d"].name = "day"
      spark.createDataFrame([], t).write.partitionBy("day").parquet("/o2")
      u = StructType([StructField("id", LongType()), StructField("D a y", LongType())])
      for x in u.fields: x.name = x.name.replace(" ", "").lower()
      spark.createDataFrame([], u).write.partitionBy("day").parquet("/o3")
    `));

  test("for columns that a reader's option adds", () =>
    check(`
      spark.sql("create table t (id int) using delta")
      spark.sql("create or replace table t deep clone prod.t")
      spark.table("t").write.partitionBy("day").parquet("/o")
      spark.range(3).write.format("delta").mode("overwrite").option("overwriteSchema", "true").saveAsTable("u")
      spark.sql("restore table u to version as of 1")
      spark.table("u").write.partitionBy("day").parquet("/o2")
      spark.range(3).write.format("delta").mode("overwrite").option("overwriteSchema", "true").save("/v")
      spark.read.format("delta").option("versionAsOf", 0).load("/v").write.partitionBy("day").parquet("/o3")
      spark.read.format("delta").option("readChangeFeed", "true").load("/v").write.partitionBy("_commit_version").parquet("/o4")
    `));

  test("after a folder's files are removed one by one", () =>
    check(`
      import os
      from pathlib import Path
      spark.table("x").write.parquet("/o")
      Path("/o").rename("/old")
      spark.table("x").write.mode("append").partitionBy("day").parquet("/o")
      spark.table("x").write.parquet("/p")
      for f in Path("/p").glob("*"): f.unlink()
      spark.table("x").write.mode("append").partitionBy("day").parquet("/p")
      spark.table("x").write.parquet("/q")
      for f in os.listdir("/q"): os.remove(os.path.join("/q", f))
      spark.table("x").write.mode("append").partitionBy("day").parquet("/q")
    `));
});
