"""The catalog knows that a table is bucketed. Its files do not, so reading the folder brings the shuffle back."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.appName("parcel-scans")
    # Plan these small tables as Spark plans ones that are too large to broadcast.
    .config("spark.sql.autoBroadcastJoinThreshold", -1)
    .getOrCreate()
)

LAKE = "/tmp/shufflelens-samples"


def save_bucketed(frame, name):
    writer = frame.write.mode("overwrite").bucketBy(8, "parcel_id")
    writer.saveAsTable(name, path=f"{LAKE}/{name}")


parcels = spark.range(20_000, numPartitions=1).select(
    F.col("id").alias("parcel_id"),
    (F.col("id") % 30 + 1).alias("weight_kg"),
)
scans = spark.range(200_000, numPartitions=1).select(
    (F.col("id") % 20_000).alias("parcel_id"),
    (F.col("id") % 70).alias("depot"),
)
save_bucketed(parcels, "parcels")
save_bucketed(scans, "scans")

history = spark.read.parquet(f"{LAKE}/scans")
tracked = history.join(spark.table("parcels"), "parcel_id")

tracked.explain()
print(tracked.count(), "scans")
