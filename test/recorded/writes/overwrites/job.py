from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
sales = spark.range(0, 60, 1, 1).select(
    F.col("id").alias("sale_id"),
    (F.col("id") % 20).alias("shop"),
    (F.col("id") % 2 + 2023).cast("int").alias("year"),
    (F.col("id") % 3 + 1).cast("int").alias("day"),
)

def rebuild(name):
    sales.write.mode("overwrite").partitionBy("day").parquet(f"out/{name}")
    sales.write.mode("overwrite").partitionBy("day").saveAsTable(name)


for name in ["a", "b", "c", "d", "e", "f", "g", "h"]:
    rebuild(name)
today = sales.filter(sales.day == 3)
today.write.parquet("out/a", mode="overwrite", partitionBy="day")  # expect: overwrite-deletes-partitions
sales.where("day IN (1, 2)").write.mode("overwrite").partitionBy("day").parquet("out/b")  # expect: overwrite-deletes-partitions
sales.where("day >= 2").write.mode("overwrite").partitionBy("day").parquet("out/c")  # expect: overwrite-deletes-partitions
sales.where("shop > 3").write.mode("overwrite").partitionBy("day").parquet("out/d")  # expect: none
today.drop("day").write.mode("overwrite").parquet("out/e/day=3")  # expect: none
spark.createDataFrame([(1, 2, 2024, 3)], sales.schema).write.mode("overwrite").partitionBy("day").parquet("out/f")  # expect: overwrite-deletes-partitions
today.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").parquet("out/g")  # expect: overwrite-deletes-partitions
today.write.mode("overwrite").option("spark.sql.sources.partitionOverwriteMode", "dynamic").partitionBy("day").parquet("out/h")  # expect: overwrite-deletes-partitions
today.write.insertInto("a", overwrite=True)  # expect: overwrite-deletes-partitions
today.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").insertInto("b")  # expect: overwrite-deletes-partitions
today.write.mode("overwrite").insertInto("c", overwrite=False)  # expect: none
today.createOrReplaceTempView("today")
spark.sql("INSERT OVERWRITE TABLE d SELECT * FROM today")  # expect: overwrite-deletes-partitions
spark.sql("INSERT OVERWRITE TABLE e PARTITION (day = 3) SELECT sale_id, shop, year FROM today")  # expect: none
spark.sql("SET spark.sql.sources.partitionOverwriteMode=dynamic")
today.write.insertInto("f", overwrite=True)  # expect: none
today.write.mode("overwrite").partitionBy("day").saveAsTable("g")  # expect: overwrite-deletes-partitions
today.write.mode("overwrite").partitionBy("day").parquet("out/d")  # expect: none
today.write.mode("overwrite").option("partitionOverwriteMode", "static").partitionBy("day").parquet("out/d")  # expect: overwrite-deletes-partitions
spark.conf.unset("spark.sql.sources.partitionOverwriteMode")
today.write.insertInto("h", overwrite=True)  # expect: overwrite-deletes-partitions
for day in [1, 2, 3]:
    sales.where(F.col("day") == day).write.mode("overwrite").partitionBy("day").parquet("out/looped")  # expect: overwrite-deletes-partitions
sales.write.partitionBy("year", "day").parquet("out/deep")
sales.where("year = 2024 AND day = 1").write.mode("overwrite").partitionBy("year", "day").parquet("out/deep")  # expect: overwrite-deletes-partitions
sales.write.partitionBy("year", "day").saveAsTable("deep")
spark.sql("INSERT OVERWRITE deep PARTITION (year = 2024, day) SELECT sale_id, shop, day FROM today")  # expect: overwrite-deletes-partitions
dated = sales.withColumn("dt", F.date_add(F.lit("2024-01-01").cast("date"), F.col("day")))
dated.write.partitionBy("dt").parquet("out/dated")
dated.where(F.col("dt") == "2024-01-02").write.mode("overwrite").partitionBy("dt").parquet("out/dated")  # expect: overwrite-deletes-partitions
north = spark.createDataFrame([("north", 1), ("south", 2)], "zone string, n int")
north.write.partitionBy("zone").parquet("out/zones")
north.withColumn("n", F.col("n") + 1).write.mode("overwrite").partitionBy("zone").parquet("out/zones")  # expect: none
spark.createDataFrame([("east", 1), ("north", 2)], "zone string, n int").write.mode("overwrite").partitionBy("zone").parquet("out/zones")  # expect: overwrite-deletes-partitions
