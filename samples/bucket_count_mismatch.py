"""Both tables are bucketed on the join key, and Spark still shuffles one of them."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.appName("customer-orders")
    # Plan these small tables as Spark plans ones that are too large to broadcast.
    .config("spark.sql.autoBroadcastJoinThreshold", -1)
    .getOrCreate()
)

orders = spark.range(200_000, numPartitions=1).select(
    F.col("id").alias("order_id"),
    (F.col("id") % 20_000).alias("customer_id"),
    (F.col("id") % 90 + 10).alias("amount"),
)
customers = spark.range(20_000, numPartitions=1).select(
    F.col("id").alias("customer_id"),
    (F.col("id") % 5).alias("segment"),
)

(
    orders.write.mode("overwrite")
    .bucketBy(16, "customer_id")
    .saveAsTable("orders", path="/tmp/shufflelens-samples/orders")
)
(
    customers.write.mode("overwrite")
    .bucketBy(8, "customer_id")
    .saveAsTable("customers", path="/tmp/shufflelens-samples/customers")
)

sales = spark.table("orders").join(spark.table("customers"), "customer_id")

sales.explain()
print(sales.count(), "sales")
