from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .enableHiveSupport()
    .getOrCreate()
)
trips = spark.range(40).selectExpr("id AS trip_id", "id % 20 AS rider_id", "cast(id % 3 AS int) AS day")
trips.write.bucketBy(4, "rider_id").saveAsTable("trips")  # expect: none
spark.table("trips").groupBy("rider_id").count().explain()
trips.write.format("hive").bucketBy(4, "rider_id").saveAsTable("serde_trips")  # expect: bucketing-unsupported
spark.sql("CREATE TABLE serde (trip_id BIGINT, rider_id BIGINT) PARTITIONED BY (day INT) STORED AS PARQUET")
trips.write.mode("append").partitionBy("day").saveAsTable("serde")  # expect: append-layout-mismatch
spark.conf.set("hive.exec.dynamic.partition.mode", "nonstrict")
trips.write.mode("append").format("hive").partitionBy("day").saveAsTable("serde")  # expect: none
