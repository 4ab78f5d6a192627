"""Nightly: rebuild the support and web tables from the landing zone."""

from pyspark.sql import functions as F

from common import session

spark = session("load-activity")

(
    spark.table("landing.tickets")
    .repartition(8, "customer_id")
    .write.mode("overwrite")
    .bucketBy(8, "customer_id")
    .saveAsTable("shop.tickets")
)

(
    spark.table("landing.page_views")
    .withColumn("view_date", F.to_date("viewed_at"))
    .write.mode("overwrite")
    .saveAsTable("shop.page_views")
)
