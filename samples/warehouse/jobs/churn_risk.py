"""Customers who have contacted support, with their latest order."""

from pyspark.sql import Window
from pyspark.sql import functions as F

from common import publish, session

spark = session("churn-risk")

newest_first = Window.partitionBy("customer_id").orderBy(F.desc("placed_at"), "order_id")
latest = (
    spark.table("shop.orders")
    .withColumn("position", F.row_number().over(newest_first))
    .where(F.col("position") == 1)
    .select("customer_id", F.col("placed_at").alias("last_order"))
)
complaints = spark.table("shop.tickets").groupBy("customer_id").agg(F.count("*").alias("tickets"))

risk = spark.table("shop.customers").join(complaints, "customer_id").join(latest, "customer_id", "left")

publish(risk, "churn_risk")
