import datetime

import writers

spark.sql("CREATE DATABASE mart")
frame = spark.range(10).toDF("k")
writers.save_a(frame)
writers.save_b(frame, 12)
writers.Mart("c").save(frame)
writers.Mart(f"d_{datetime.date(2024, 1, 31):%Y_%m}").save(frame)
