from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .enableHiveSupport()
    .getOrCreate()
)
spark.sql("CREATE TABLE logs (id BIGINT, line STRING) PARTITIONED BY (day INT) ROW FORMAT DELIMITED FIELDS TERMINATED BY ','")
spark.sql("CREATE TABLE sales (id BIGINT, qty INT) PARTITIONED BY (day INT) STORED AS PARQUET")
spark.sql("INSERT INTO logs PARTITION (day = 1) SELECT id, 'a' FROM range(5)")
spark.sql("INSERT INTO sales PARTITION (day = 1) SELECT id, 1 FROM range(5)")
spark.sql("SELECT * FROM logs").explain()
spark.sql("SELECT id FROM logs WHERE day = 1").explain()  # prints otherwise
spark.sql("SELECT id FROM logs WHERE day = 1 AND line = 'a'").explain()  # prints otherwise
spark.sql("SELECT id FROM sales WHERE day = 1 AND qty > 3").explain()
spark.sql("MSCK REPAIR TABLE logs")  # expect: none
spark.sql("SHOW PARTITIONS logs PARTITION (day = 1)")  # expect: none
