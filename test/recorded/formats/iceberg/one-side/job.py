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
plain = spark.range(20).withColumnRenamed("id", "rider_id")
t.join(plain, "rider_id").explain()
t.join(plain.repartition(300, "rider_id"), "rider_id").explain()
