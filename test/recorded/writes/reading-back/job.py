from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
sales = spark.range(0, 60, 1, 1).select(
    F.col("id").alias("sale_id"),
    (F.col("id") % 20).alias("shop"),
    (F.col("id") % 2 + 2023).cast("int").alias("year"),
    (F.col("id") % 3 + 1).cast("int").alias("day"),
)

sales.write.partitionBy("year", "day").parquet("out/s")
a = spark.read.parquet("out/s/*")  # expect: lossy-partition-read
b = spark.read.parquet("out/s/*/*/*.parquet")  # expect: lossy-partition-read
c = spark.read.option("basePath", "out/s").parquet("out/s/year=*/day=1")  # expect: none
d = spark.read.format("parquet").load("out/s/year=*/day=[12]")  # expect: lossy-partition-read
e = spark.read.parquet("out/s/year=2023", "out/s/year=2024")  # expect: lossy-partition-read
f = spark.read.option("recursiveFileLookup", "true").parquet("out/s")  # expect: lossy-partition-read
g = spark.read.parquet("out/s/year=2023")  # expect: none
h = spark.read.parquet("out/s")  # expect: none
padded = sales.withColumn("month", F.lpad(F.col("day").cast("string"), 2, "0"))
padded.write.partitionBy("month").parquet("out/padded")
i = spark.read.parquet("out/padded")  # expect: lossy-partition-read
j = spark.read.schema(padded.schema).parquet("out/padded")  # expect: none
sales.withColumn("code", F.format_string("%03d", "day")).write.partitionBy("code").json("out/coded")
k = spark.read.json("out/coded")  # expect: lossy-partition-read
sales.withColumn("mm", F.date_format(F.make_date("year", "day", F.lit(1)), "MM")).write.partitionBy("mm").parquet("out/mm")
l = spark.read.parquet("out/mm")  # expect: lossy-partition-read
sales.withColumn("zip", F.concat(F.lit("0"), F.col("day"))).write.partitionBy("zip").parquet("out/zip")
m = spark.read.parquet("out/zip")  # expect: lossy-partition-read
sales.withColumn("zone", F.concat(F.lit("z"), F.col("day"))).write.partitionBy("zone").parquet("out/zone")
n = spark.read.parquet("out/zone")  # expect: none
spark.createDataFrame([("1.10", 1), ("1.1", 2)], ["version", "n"]).write.partitionBy("version").parquet("out/versions")
o = spark.read.parquet("out/versions")  # expect: lossy-partition-read
spark.createDataFrame([("", 1), ("a", 2)], ["tag", "n"]).write.partitionBy("tag").parquet("out/tags")
p = spark.read.parquet("out/tags")  # expect: lossy-partition-read
spark.createDataFrame([("007", 1), ("x7", 2)], ["code", "n"]).write.partitionBy("code").parquet("out/mixed")
q = spark.read.parquet("out/mixed")  # expect: none
padded.write.partitionBy("month").saveAsTable("padded")
r = spark.table("padded")  # expect: none
assert "year" not in b.columns + d.columns + f.columns and "year" in c.columns
assert [frame.dtypes[-1][1] for frame in [i, k, l, m, o]] == ["int", "int", "int", "int", "double"]
assert [frame.dtypes[-1][1] for frame in [j, n, q, r]] == ["string"] * 4
assert p.where("tag IS NULL").count() == 1
spark.sql("CREATE TABLE ext (sale_id BIGINT, shop BIGINT) USING parquet PARTITIONED BY (year INT, day INT) LOCATION '../out/s'")  # expect: lossy-partition-read
spark.table("ext").count()
spark.sql("CREATE TABLE repaired USING parquet LOCATION '../out/s'")  # expect: none
spark.sql("ALTER TABLE repaired RECOVER PARTITIONS")
spark.table("repaired").count()
spark.catalog.createTable("inferred", path="../out/s", source="parquet")  # expect: lossy-partition-read
spark.table("inferred").count()
spark.sql("CREATE TABLE late (sale_id BIGINT, shop BIGINT, year INT) USING parquet PARTITIONED BY (day INT) LOCATION '../out/late'")  # expect: lossy-partition-read
sales.write.mode("append").partitionBy("day").parquet("out/late")
assert spark.table("late").count() == 0
spark.sql("CREATE TABLE mended USING parquet LOCATION '../out/late'")
assert spark.table("mended").count() == 0  # expect: lossy-partition-read
spark.sql("MSCK REPAIR TABLE mended")
assert spark.table("mended").count() == 60  # expect: none
spark.sql("CREATE TABLE filled (sale_id BIGINT, shop BIGINT, year INT, day INT) USING parquet PARTITIONED BY (day) LOCATION '../out/filled'")  # expect: none
sales.write.insertInto("filled")
assert spark.table("filled").count() == 60  # expect: none
spark.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", "false")
spark.read.parquet("out/padded").first()  # expect: none
sales.write.bucketBy(2, "shop").option("path", "kept").saveAsTable("relative")
spark.read.parquet("spark-warehouse/kept").count()  # expect: bucketed-table-read-by-path
spark.sql("CREATE DATABASE mart")
sales.write.format("orc").bucketBy(2, "shop").saveAsTable("mart.sales")
spark.read.orc("spark-warehouse/mart.db/sales").count()  # expect: bucketed-table-read-by-path
spark.sql("SELECT * FROM orc.`spark-warehouse/mart.db/sales`").count()  # expect: bucketed-table-read-by-path
spark.read.orc("spark-warehouse/mart.db/sales/*.orc").count()  # expect: bucketed-table-read-by-path
spark.catalog.recoverPartitions("mart.sales")  # expect: invalid-partition-command
