from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", "lake")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .config("spark.sql.sources.v2.bucketing.enabled", "true")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.writeTo("lake.db.trips").partitionedBy(F.bucket(4, "rider_id")).create()
riders = spark.range(20).selectExpr("id AS rider_id", "cast(id % 3 AS int) AS day", "id * 2 AS score")
riders.writeTo("lake.db.riders").partitionedBy(F.bucket(4, "rider_id")).create()
t = spark.table("lake.db.trips")
r = spark.table("lake.db.riders")
t.join(r, "rider_id").explain()  # expect: storage-partitioned-join-off
