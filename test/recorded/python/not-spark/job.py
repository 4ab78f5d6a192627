import os
import threading
from os.path import join

import pandas as pd
from pyspark.sql import Window
from pyspark.sql import functions as F

spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
events = spark.range(100).select(F.col("id").alias("user_id"), (F.col("id") % 3).alias("kind"))
events.write.bucketBy(8, "user_id").saveAsTable("a")
events.write.bucketBy(4, "user_id").saveAsTable("b")
a, b = spark.table("a"), spark.table("b")


class Table:
    def __init__(self, rows):
        self.rows = rows

    def repartition(self, count):
        self.count = count

    def join(self, other, key):
        return self

    @property
    def write(self):
        return self

    def bucketBy(self, *args):
        return self

    def parquet(self, path):
        return None


Table([]).repartition(0)  # expect: none
Table([]).join(Table([]), "user_id").write.bucketBy(4, "user_id").parquet("x")  # expect: none
a.toPandas().set_index("user_id").join(b.toPandas(), rsuffix="_b")  # expect: none
pairs = a.rdd.map(tuple)
pairs.join(b.rdd.map(tuple), 4).partitionBy(3).coalesce(100)  # expect: none
pairs.repartition(4)  # expect: none
worker = threading.Thread(target=len, args=("a",))
worker.start()
worker.join()
path = join("lake", os.sep.join(["a", "b"]))
names = a.columns
names.sort()  # expect: none
a.withColumn("n", F.coalesce("kind", F.lit(0))).withColumn("r", F.rank().over(Window.partitionBy("user_id").orderBy("kind"))).explain()  # expect: none
rows = a.collect()
rows.sort(key=lambda row: row.user_id)  # expect: none


def location(name):
    folder = f"lake/{name}"
    if os.environ.get("DEV"):
        folder = f"dev/{name}"
    return folder


events.write.parquet(location("raw"))
spark.read.parquet(location("raw")).write.mode("overwrite").parquet(location("clean"))  # expect: none


def summarise(frame: pd.DataFrame) -> pd.DataFrame:
    frame.sort_values("kind")
    return frame.groupby("user_id", as_index=False).agg({"kind": "sum"})


a.groupBy("user_id").applyInPandas(summarise, "user_id long, kind long").explain()  # expect: none


@F.pandas_udf("long")
def twice(values: pd.Series) -> pd.Series:
    return values * 2


@F.udf(returnType="string")
def label(kind):
    return "-".join([str(kind), "x"])


a.select(twice("kind").alias("t"), label("kind").alias("l")).groupBy("l").sum("t").explain()  # expect: none
a.join(b, "user_id").explain()  # expect: bucket-count-mismatch
