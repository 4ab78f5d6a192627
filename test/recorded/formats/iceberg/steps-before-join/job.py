from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", "lake")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .config("spark.sql.sources.v2.bucketing.enabled", "true")
    .config("spark.sql.iceberg.planning.preserve-data-grouping", "true")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.writeTo("lake.db.trips").partitionedBy(F.bucket(4, "rider_id")).create()
riders = spark.range(20).selectExpr("id AS rider_id", "cast(id % 3 AS int) AS day", "id * 2 AS score")
riders.writeTo("lake.db.riders").partitionedBy(F.bucket(4, "rider_id")).create()
t = spark.table("lake.db.trips")
r = spark.table("lake.db.riders")
t.withColumnRenamed("rider_id", "k").join(r, F.col("k") == F.col("rider_id")).explain()
t.where("trip_id > 3").join(r, "rider_id").explain()  # prints otherwise
t.groupBy("rider_id").count().join(r, "rider_id").explain()
t.coalesce(2).join(r, "rider_id").explain()
t.join(r, t.rider_id + 1 == r.rider_id).explain()
t.union(t).join(r, "rider_id").explain()
