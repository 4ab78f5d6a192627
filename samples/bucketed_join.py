"""A join with no shuffle. Hover on `join` to see why, then change a bucket count and hover again."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.appName("rider-spend")
    # Plan these small tables as Spark plans ones that are too large to broadcast.
    .config("spark.sql.autoBroadcastJoinThreshold", -1)
    .getOrCreate()
)

trips = spark.range(200_000).select(
    F.col("id").alias("trip_id"),
    (F.col("id") % 20_000).alias("rider_id"),
    (F.col("id") % 60 + 5).alias("fare"),
)
riders = spark.range(20_000).select(
    F.col("id").alias("rider_id"),
    (F.col("id") % 40).alias("city"),
)

# Repartitioning first makes one file for each bucket.
(
    trips.repartition(8, "rider_id")
    .write.mode("overwrite")
    .bucketBy(8, "rider_id")
    .saveAsTable("trips", path="/tmp/shufflelens-samples/trips")
)
(
    riders.repartition(8, "rider_id")
    .write.mode("overwrite")
    .bucketBy(8, "rider_id")
    .saveAsTable("riders", path="/tmp/shufflelens-samples/riders")
)

rides = spark.table("trips").join(spark.table("riders"), "rider_id")
spend = rides.groupBy("rider_id", "city").agg(F.sum("fare").alias("spent"))

spend.explain()
print(spend.count(), "riders")
