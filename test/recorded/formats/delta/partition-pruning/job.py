from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").saveAsTable("trips")
spark.table("trips").where("day = 1").explain()
spark.table("trips").where("day + 1 = 2 AND rider_id > 3").explain()
spark.table("trips").where("day = 1 OR rider_id = 3").explain()
spark.table("trips").where(F.col("day").isin(0, 2)).groupBy("day").count().explain()
