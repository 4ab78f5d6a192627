from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").saveAsTable("trips")
riders = spark.range(20).selectExpr("id AS rider_id", "cast(id % 3 AS int) AS day", "id * 2 AS score")
riders.write.format("delta").partitionBy("day").saveAsTable("riders")
spark.sql("OPTIMIZE trips WHERE day = 1 ZORDER BY (rider_id)")  # expect: none
spark.sql("SELECT * FROM trips JOIN riders USING (rider_id)").explain()  # expect: none
