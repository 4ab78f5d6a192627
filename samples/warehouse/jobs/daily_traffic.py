"""One day's page views for each product, next to its reviews."""

import os

from pyspark.sql import functions as F

from common import publish, session

spark = session("daily-traffic")
day = os.environ.get("REPORT_DAY", "2025-01-15")

views = spark.table("shop.page_views").where(F.col("view_date") == day)
traffic = views.groupBy("product_id").agg(F.count("*").alias("views"), F.sum("seconds").alias("seconds"))
ratings = spark.table("partner.reviews").groupBy("product_id").agg(F.avg("stars").alias("stars"))

publish(traffic.join(ratings, "product_id", "left"), "daily_traffic")
