from pyspark.sql import SparkSession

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
t.where("rider_id > 9").writeTo("lake.db.trips").overwritePartitions()  # expect: none
assert spark.table("lake.db.trips").count() == 20
spark.sql("INSERT OVERWRITE lake.db.trips SELECT * FROM lake.db.trips WHERE rider_id > 14")  # expect: none
assert spark.table("lake.db.trips").count() == 10
