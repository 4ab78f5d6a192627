"""What each customer has spent, and in which region."""

from pyspark.sql import functions as F

from common import publish, session

spark = session("customer-value")

orders = spark.table("shop.orders")
products = spark.table("shop.products")
customers = spark.table("shop.customers")
countries = spark.table("shop.countries")

priced = orders.join(products, "product_id")
by_customer = priced.join(customers, "customer_id")
located = by_customer.join(countries, "country_code")
value = located.groupBy("customer_id", "region").agg(
    F.sum(F.col("quantity") * F.col("price_cents")).alias("spent_cents")
)

publish(value, "customer_value")
