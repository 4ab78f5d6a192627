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
spark.sql("MSCK REPAIR TABLE lake.db.trips")  # expect: invalid-partition-command
spark.sql("SHOW PARTITIONS lake.db.trips")  # expect: invalid-partition-command
spark.sql("ALTER TABLE lake.db.trips ADD PARTITION (day = 7)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE lake.db.trips DROP PARTITION (day = 1)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE lake.db.trips ADD PARTITION FIELD bucket(4, rider_id)")  # expect: none
