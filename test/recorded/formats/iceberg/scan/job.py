from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.config("spark.sql.catalog.lake", "org.apache.iceberg.spark.SparkCatalog")
    .config("spark.sql.catalog.lake.type", "hadoop")
    .config("spark.sql.catalog.lake.warehouse", "lake")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.writeTo("lake.db.trips").partitionedBy("day").create()
t = spark.table("lake.db.trips")
t.explain()
t.select("rider_id").explain()
t.where("day = 1").explain()
t.where("day = 1 AND rider_id > 3").select("trip_id").explain()
t.where("day + 1 = 2").explain()
t.where("day IN (0, 2) OR rider_id = 3").explain()
t.where("day > 0").groupBy("day").count().explain()
t.agg(F.sum("trip_id")).explain()
t.limit(3).explain()
