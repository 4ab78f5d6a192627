from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.extensions", "io.delta.sql.DeltaSparkSessionExtension")
    .config("spark.sql.catalog.spark_catalog", "org.apache.spark.sql.delta.catalog.DeltaCatalog")
    .config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .getOrCreate()
)
spark.sql("CREATE TABLE trips USING delta CLUSTER BY (rider_id) AS SELECT id AS trip_id, id % 20 AS rider_id FROM range(40)")
spark.sql("CREATE TABLE riders USING delta CLUSTER BY (rider_id) AS SELECT id AS rider_id FROM range(20)")
spark.sql("SELECT * FROM trips JOIN riders USING (rider_id)").explain()  # expect: none
spark.sql("SELECT * FROM trips WHERE rider_id = 3").explain()
