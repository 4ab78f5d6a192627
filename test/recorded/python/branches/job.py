import os
import sys

from pyspark.sql import functions as F

spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
base = spark.range(100).select(F.col("id").alias("k"), (F.col("id") % 7).alias("v"))
base.write.bucketBy(8, "k").saveAsTable("a")
base.withColumnRenamed("v", "w").write.bucketBy(8, "k").saveAsTable("b")
base.withColumnRenamed("v", "x").write.bucketBy(4, "k").saveAsTable("c")
b = spark.table("b")
debug = os.environ.get("DEBUG") == "1"

if debug:
    one = spark.table("a").where("v > 1")
else:
    one = spark.table("a")
one.join(b, "k").explain()  # expect: none
one.join(spark.table("c"), "k").explain()  # expect: bucket-count-mismatch

two = base.where("v > 1").repartition(8, "k") if debug else base.repartition(8, "k")
two.groupBy("k").count().explain()

if debug:
    three = base.groupBy("k").agg(F.sum("v").alias("n"))
else:
    three = base.groupBy("k").agg(F.max("v").alias("n"))
three.join(base, "k").explain()

if debug:
    four = spark.table("a").join(b, "k").withColumn("flag", F.lit(1))
else:
    four = spark.table("a").join(b, "k")
four.groupBy("k").count().explain()

try:
    five = spark.table("a")
except Exception:
    print("missing")
    sys.exit(1)
five.join(b, "k").explain()

either = spark.table("c" if debug else "b")
spark.table("a").join(either, "k")  # expect: none
other = spark.table("c") if debug else b
spark.table("a").join(other, "k")  # expect: none
count = 4 if debug else 8
base.write.bucketBy(count, "k").saveAsTable("d")
base.write.bucketBy(count, "k").saveAsTable("e")
spark.table("d").join(spark.table("e"), "k")  # expect: none
spark.table("d").join(b, "k")  # expect: none

writer = base.write.bucketBy(8, "k")
if debug:
    writer = writer.mode("overwrite")
else:
    writer = writer.option("compression", "gzip")
writer.saveAsTable("f")
spark.table("f").join(b, "k").explain()

SETTINGS = {"dev": {"buckets": 8, "table": "g"}, "prod": {"buckets": 8, "table": "g"}}
chosen = SETTINGS[os.environ.get("STAGE", "dev")]
base.write.bucketBy(chosen["buckets"], "k").saveAsTable(chosen["table"])
spark.table("g").join(b, "k").explain()

condition = base.k == b.k
if debug:
    condition &= base.v > b.w
base.join(b, condition).explain()


def checked(frame):
    if frame.isEmpty():
        raise ValueError("no rows")
    assert "k" in frame.columns
    return frame


checked(spark.table("a")).join(b, "k").explain()


def first_present(*names):
    for name in names:
        if spark.catalog.tableExists(name):
            return spark.table(name)
    return None


first_present("a", "c").join(b, "k").explain()
if not spark.catalog.tableExists("h"):
    base.write.bucketBy(8, "k").saveAsTable("h")
else:
    base.write.insertInto("h")
spark.table("h").join(b, "k").explain()
accumulated = None
for name in ["a", "b"]:
    part = spark.table(name)
    accumulated = part if accumulated is None else accumulated.join(part, "k")
accumulated.explain()
merged = None
for name in ("a", "b", "f"):
    if merged:
        merged = merged.union(spark.table(name))
    else:
        merged = spark.table(name)
merged.explain()
for row in base.select("v").distinct().limit(1).collect():
    spark.table("a").where(F.col("v") == row["v"]).join(b, "k").explain()
