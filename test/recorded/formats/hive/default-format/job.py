from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .enableHiveSupport()
    .getOrCreate()
)
spark.sql("CREATE TABLE trips (trip_id BIGINT, rider_id BIGINT) CLUSTERED BY (rider_id) INTO 4 BUCKETS")
spark.sql("SELECT rider_id, count(*) FROM trips GROUP BY rider_id").explain()
