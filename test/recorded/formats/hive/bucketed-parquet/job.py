from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .enableHiveSupport()
    .getOrCreate()
)
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT) CLUSTERED BY (rider_id) INTO 4 BUCKETS STORED AS PARQUET")
spark.sql("CREATE TABLE riders (rider_id BIGINT, score BIGINT) CLUSTERED BY (rider_id) INTO 4 BUCKETS STORED AS PARQUET")
spark.sql("INSERT INTO trips SELECT id, id % 20 FROM range(40)")
spark.sql("INSERT INTO riders SELECT id, id FROM range(20)")
spark.sql("SELECT * FROM trips JOIN riders USING (rider_id)").explain()
spark.sql("SELECT trip_id FROM trips WHERE rider_id = 3").explain()
