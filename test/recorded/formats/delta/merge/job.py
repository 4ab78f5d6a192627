from delta.tables import DeltaTable
from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.format("delta").partitionBy("day").saveAsTable("trips")
trips.where("day = 1").createOrReplaceTempView("fresh")
spark.sql("MERGE INTO trips t USING fresh f ON t.trip_id = f.trip_id WHEN MATCHED THEN UPDATE SET *")  # expect: none
spark.table("trips").where("day = 1").explain()
DeltaTable.forName(spark, "trips").toDF().where("day = 2").groupBy("rider_id").count().explain()
