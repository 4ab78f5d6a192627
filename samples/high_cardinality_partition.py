"""Partitioning by user makes a folder, and a tiny file, for every one of them."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.appName("click-log").getOrCreate()

clicks = spark.range(100_000, numPartitions=1).select(
    (F.col("id") % 2_000).alias("user_id"),
    (F.col("id") % 300).alias("page"),
)

(
    clicks.write.mode("overwrite")
    .partitionBy("user_id")
    .parquet("/tmp/shufflelens-samples/clicks")
)

print(clicks.count(), "clicks")
