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
t = spark.table("lake.db.trips")
t.groupBy("rider_id").count().explain()
t.groupBy("rider_id", "day").count().explain()
t.groupBy("day").count().explain()
t.selectExpr("*", "rank() OVER (PARTITION BY rider_id ORDER BY day) AS n").explain()
t.select("trip_id").explain()
t.orderBy("rider_id").explain()
