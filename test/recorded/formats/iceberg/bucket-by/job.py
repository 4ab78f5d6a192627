from pyspark.sql import SparkSession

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
trips.write.format("iceberg").bucketBy(4, "rider_id").saveAsTable("lake.db.trips")  # expect: none
spark.table("lake.db.trips").groupBy("rider_id").count().explain()
trips.write.format("iceberg").bucketBy(4, "rider_id", "day").saveAsTable("lake.db.two_keys")  # expect: bucketing-unsupported
trips.write.format("iceberg").bucketBy(4, "rider_id").sortBy("day").saveAsTable("lake.db.sorted")  # expect: bucketing-unsupported
