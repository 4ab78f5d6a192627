from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .config("spark.sql.sources.default", "delta")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.bucketBy(8, "rider_id").saveAsTable("a")  # expect: bucketing-unsupported
trips.write.partitionBy("day").saveAsTable("trips")  # expect: none
spark.table("trips").where("day = 1").explain()
