from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").saveAsTable("trips")
riders = spark.range(20).selectExpr("id AS rider_id", "cast(id % 3 AS int) AS day", "id * 2 AS score")
riders.write.format("delta").partitionBy("day").saveAsTable("riders")
spark.table("trips").join(spark.table("riders").select("rider_id"), "rider_id").explain()
spark.table("trips").join(spark.table("riders"), "rider_id", "left").explain()
