from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
spark.sql("CREATE TABLE sales (amount DOUBLE, year INT, month INT) USING parquet PARTITIONED BY (year, month)")
spark.sql("CREATE TABLE flat (amount DOUBLE, year INT) USING parquet")

spark.sql("ALTER TABLE sales ADD IF NOT EXISTS PARTITION (year = 2024, month = 4) PARTITION (year = 2024, month = 5)")  # expect: none
spark.sql("SHOW PARTITIONS sales PARTITION (MONTH = 4)")  # expect: none
spark.sql("ALTER TABLE sales RECOVER PARTITIONS")  # expect: none
spark.sql("ALTER TABLE sales DROP PARTITION (year = 2024, month = 5)")  # expect: none
spark.sql("ALTER TABLE sales ADD PARTITION (year = 2025, month = 1) PARTITION (month = 2)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE sales DROP IF EXISTS PARTITION (amount = 1)")  # expect: invalid-partition-command
spark.sql("SHOW PARTITIONS sales PARTITION (day = 4)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE flat RECOVER PARTITIONS")  # expect: invalid-partition-command
spark.sql("ALTER TABLE flat ADD PARTITION (year = 1)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE flat DROP IF EXISTS PARTITION (year = 1)")  # expect: invalid-partition-command
spark.sql("MSCK REPIAR TABLE sales")  # expect: invalid-partition-command
spark.sql("ALTER TABLE sales ADD PARTITIONS (year = 2025, month = 3)")  # expect: invalid-partition-command
spark.sql("ALTER TABLE sales RECOVER PARTITION")  # expect: invalid-partition-command
