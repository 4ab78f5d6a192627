from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").save("out/trips")
kept = spark.read.format("delta").load("out/trips").where("rider_id > 9")
kept.write.format("delta").mode("overwrite").save("out/trips")  # expect: none
assert spark.read.format("delta").load("out/trips").count() == 20
trips.write.format("delta").saveAsTable("trips")
spark.table("trips").where("rider_id > 9").write.format("delta").mode("overwrite").saveAsTable("trips")  # expect: none
assert spark.table("trips").count() == 20
