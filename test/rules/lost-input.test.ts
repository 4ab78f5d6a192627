import { test } from "vitest";
import { check } from "../fixture.ts";
import { DATABASE, DELETIONS, MONTHS, NAMED_MONTHS, OVERWRITTEN_DATABASES, SOURCES } from "./lost-input-cases.ts";
import { rows } from "./plan-cases.ts";

rows("deleted-input", SOURCES, DELETIONS);
rows("overwrite-own-input", DATABASE, OVERWRITTEN_DATABASES);
rows("overwrite-partial-partition", MONTHS, NAMED_MONTHS);

test("a folder is deleted through dbutils or Hadoop, and one deletion gets one finding", () =>
  check(`
    a = spark.read.parquet("/mnt/a/day=1")
    dbutils.fs.rm("/mnt/a", True)
    a.count()  # expect: deleted-input
    a.show()
    b = spark.read.json("/b")
    Path = spark._jvm.org.apache.hadoop.fs.Path
    Path("/b").getFileSystem(spark._jsc.hadoopConfiguration()).delete(Path("/b"), True)
    b.write.parquet("/c")  # expect: deleted-input
  `));

test("the other arm of a branch, and the next pass of a loop, read again", () =>
  check(`
    import shutil
    rows = spark.read.parquet("/a")
    if input():
        shutil.rmtree("/a")
    else:
        rows.count()
    for day in ["1", "2"]:
        spark.table(day).write.mode("overwrite").parquet("/stage")
        spark.read.parquet("/stage").write.mode("append").parquet("/all")
  `));

test("two conditions may exclude each other, and one alone is no doubt", () =>
  check(`
    import os, shutil
    a, b, keep = spark.read.parquet("/a"), spark.read.parquet("/b"), input()
    if not keep: shutil.rmtree("/a")
    if keep: a.show()
    if os.path.exists("/b"): shutil.rmtree("/b")
    b.write.parquet("/b")  # expect: deleted-input
  `));
