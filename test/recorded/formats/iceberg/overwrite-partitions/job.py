from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", "lake")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.writeTo("lake.db.trips").partitionedBy("day").create()
t = spark.table("lake.db.trips")
one_day = trips.where("day = 1")
one_day.writeTo("lake.db.trips").overwritePartitions()  # expect: none
assert spark.table("lake.db.trips").count() == 40
one_day.writeTo("lake.db.trips").overwrite(F.col("day") == 1)  # expect: none
assert spark.table("lake.db.trips").count() == 40
one_day.write.insertInto("lake.db.trips", overwrite=True)  # expect: overwrite-deletes-partitions
assert spark.table("lake.db.trips").count() == 13
