from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").bucketBy(8, "rider_id").saveAsTable("a")  # expect: bucketing-unsupported
trips.write.format("delta").bucketBy(8, "rider_id").sortBy("trip_id").mode("overwrite").saveAsTable("b")  # expect: bucketing-unsupported
trips.write.format("parquet").bucketBy(8, "rider_id").saveAsTable("c")  # expect: none
spark.table("c").groupBy("rider_id").count().explain()
