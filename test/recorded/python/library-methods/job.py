from typing import Optional

from pyspark.sql import Column, DataFrame, SparkSession, Window
from pyspark.sql import functions as F

import hidden


def chain(orders, shops, zones):
    orders.join(shops, "shop").join(zones, "zone").explain()


def chain_of_conditions(orders, shops, zones):
    joined = orders.join(shops, orders["shop"] == shops["shop"], "inner")
    joined.join(zones, shops.zone == zones.zone, "left").select(orders.total, zones.tax).explain()


def sql_only(spark, orders, shops, zones):
    orders.createOrReplaceTempView("o")
    shops.createOrReplaceTempView("s")
    spark.sql("SELECT zone, sum(total) FROM o JOIN s ON o.shop = s.shop GROUP BY zone").explain()


def grouped(orders, shops, zones):
    orders.groupby("shop").count().sort("count").explain()


def only_repartition(orders, shops, zones):
    orders.repartition(10).explain()
    orders.coalesce(1).explain()
    zones.limit(5).sort("zone").explain()


def optional(orders: DataFrame, shops: Optional[DataFrame] = None, zones: DataFrame | None = None):
    if shops is not None:
        orders = orders.join(F.broadcast(shops), "shop")
        orders.groupBy("zone").count().explain()


def defaults(orders: DataFrame, shops: DataFrame, zones: DataFrame, key: str = "shop", parts: int = 12, how="left"):
    orders.repartition(parts, key).join(shops, key, how).explain()


def nested(orders, shops, zones):
    def with_shop(frame):
        return frame.join(shops, on="shop", how="left")

    with_zone = lambda frame: frame.join(zones.hint("broadcast"), "zone", "left")
    orders.transform(with_shop).transform(with_zone).explain()


def same_key_twice(orders, shops, zones):
    totals = orders.groupBy("shop").agg(F.sum("total").alias("all"))
    share = orders.join(totals, "shop").withColumn("r", F.rank().over(Window.partitionBy("shop").orderBy("total")))
    share.explain()


def filtered_by_side(orders, shops, zones):
    orders.join(shops, "shop", "left").filter(shops.zone.isNotNull()).explain()


def renamed(orders, shops, zones):
    keys = ["shop"]
    left = orders.select(*keys, F.col("total").alias("t"))
    left.join(shops.dropDuplicates(keys), keys, "left_semi").groupBy(keys).agg(F.avg("t")).explain()


class Report:
    key = "shop"

    def __init__(self, spark: SparkSession, orders, shops):
        self._spark = spark
        self._orders = orders.where(F.col("total") > 0)
        self._shops = shops
        self.result = None

    @staticmethod
    def top(frame, by: str = "total"):
        return frame.orderBy(F.desc(by)).limit(3)

    def build(self):
        self.result = self._orders.join(self._shops, self.key)
        self.top(self.result).explain()

    def per_shop(self):
        self._orders.groupBy(self.key).count().join(self._shops, self.key).explain()


hidden.call(globals())
