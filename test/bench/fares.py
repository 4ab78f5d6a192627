from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()

trips = spark.range(200_000_000).select(
    (F.col("id") % 20_000_000).alias("rider_id"),
    (F.col("id") % 60 + 5).alias("fare"),
)
riders = spark.range(20_000_000).select(F.col("id").alias("rider_id"), (F.col("id") % 40).alias("city"))

trips.join(riders, "rider_id").groupBy("city").agg(F.sum("fare").alias("spent")).explain()
