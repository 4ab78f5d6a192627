"""Nightly: rebuild the sales tables from the landing zone."""

from pyspark.sql import functions as F

from common import session

spark = session("load-sales")

orders = spark.table("landing.orders").where(F.col("status") != "test")
orders.write.mode("overwrite").saveAsTable("shop.orders")

customers = spark.table("landing.customers").withColumn("email", F.lower("email"))
customers.write.mode("overwrite").saveAsTable("shop.customers")

spark.table("landing.products").write.mode("overwrite").saveAsTable("shop.products")
