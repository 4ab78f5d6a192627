from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").save("out/trips")
trips.write.format("delta").mode("append").save("out/trips")  # expect: none
assert spark.read.format("delta").load("out/trips").count() == 80
trips.write.format("delta").mode("append").partitionBy("rider_id").save("out/trips")  # expect: append-layout-mismatch
