from shop import io as tables
from shop.config import Config, Table
from shop.steps import *
from shop.session import get_spark
import shop.steps.enrich as enrich

spark = get_spark("report")
config = Config(env="prod")

orders = tables.load(spark, config, Table.ORDERS)
customers = tables.load(spark, config, Table.CUSTOMERS)
returns = tables.load(spark, config, Table.RETURNS)

enrich.attach(orders, customers).explain()  # expect: none
result = Pipeline(Clean(), Attach(customers), Totals("zone")).run(orders)
result.explain()
(Clean() | Totals("customer_id"))(orders).explain()
orders.join(returns, config.key).explain()  # expect: bucket-count-mismatch
with tables.setting(spark, "spark.sql.shuffle.partitions", 16):
    orders.groupBy("amount").count().explain()
orders.groupBy("amount").count().explain()
spark.read.parquet(config.path(Table.ORDERS)).explain()  # prints otherwise  # expect: bucketed-table-read-by-path
tables.query(spark, config, "SELECT * FROM {orders} o JOIN {customers} c ON o.customer_id = c.customer_id").explain()
