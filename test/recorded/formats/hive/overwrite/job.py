from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1")
    .enableHiveSupport()
    .getOrCreate()
)
spark.sql("CREATE TABLE logs (id BIGINT) PARTITIONED BY (day INT) STORED AS TEXTFILE")
spark.sql("CREATE TABLE sales (id BIGINT) PARTITIONED BY (day INT) STORED AS PARQUET")
spark.sql("SET hive.exec.dynamic.partition.mode = nonstrict")
spark.sql("INSERT INTO logs SELECT id, id % 3 FROM range(9)")
spark.sql("INSERT INTO sales SELECT id, id % 3 FROM range(9)")
spark.sql("INSERT OVERWRITE logs PARTITION (day) SELECT id, 1 FROM range(3)")  # expect: none
assert spark.table("logs").count() == 9
spark.sql("INSERT OVERWRITE sales PARTITION (day) SELECT id, 1 FROM range(3)")
assert spark.table("sales").count() == 9
