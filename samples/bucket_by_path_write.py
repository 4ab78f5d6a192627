"""Spark raises on the second write: only a table can record its buckets. The quick fix rewrites it."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = (
    SparkSession.builder.appName("account-payments")
    # Plan these small tables as Spark plans ones that are too large to broadcast.
    .config("spark.sql.autoBroadcastJoinThreshold", -1)
    .getOrCreate()
)

accounts = spark.range(20_000, numPartitions=1).select(
    F.col("id").alias("account_id"),
    (F.col("id") % 3).alias("plan"),
)
payments = spark.range(200_000, numPartitions=1).select(
    F.col("id").alias("payment_id"),
    (F.col("id") % 20_000).alias("account_id"),
    (F.col("id") % 500).alias("amount"),
)

(
    accounts.write.mode("overwrite")
    .bucketBy(8, "account_id")
    .saveAsTable("accounts", path="/tmp/shufflelens-samples/accounts")
)
(
    payments.write.mode("overwrite")
    .option("compression", "gzip")
    .bucketBy(8, "account_id")  # the same count as accounts
    .parquet("/tmp/shufflelens-samples/payments")
)

paid = spark.read.parquet("/tmp/shufflelens-samples/payments")
billed = paid.join(spark.table("accounts"), "account_id")

billed.explain()
print(billed.count(), "payments")
