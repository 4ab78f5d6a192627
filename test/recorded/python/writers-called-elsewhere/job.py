from pyspark.sql import SparkSession

spark = SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", -1).getOrCreate()

spark.table("a").join(spark.table("b"), "k").explain()  # expect: bucket-count-mismatch
spark.table("a").join(spark.table("mart.c"), "k").explain()  # expect: none
spark.sql("USE mart")
spark.table("c").join(spark.table("d_2024_01"), "k").explain()  # expect: none
spark.sql("USE default")
