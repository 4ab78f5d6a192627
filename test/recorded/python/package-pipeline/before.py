from pyspark.sql import functions as F
from shop.config import Config, Table
from shop.io import Store
from shop.session import get_spark

spark = get_spark("load")
store = Store(spark, Config("prod"))
base = spark.range(100).select((F.col("id") % 50).alias("customer_id"), (F.col("id") * 2).alias("amount"))
store[Table.ORDERS] = base
store[Table.CUSTOMERS] = base.select("customer_id", F.lit("north").alias("zone"))
store[Table.RETURNS] = base.withColumnRenamed("amount", "refund")
