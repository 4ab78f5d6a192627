from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").saveAsTable("trips")
spark.sql("MSCK REPAIR TABLE trips")  # expect: invalid-partition-command
spark.sql("ALTER TABLE trips ADD PARTITION (day = 7)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE trips DROP PARTITION (day = 1)")  # expect: invalid-partition-command
