from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar

import pyspark
from pyspark.sql import SQLContext, Window
from pyspark.sql import functions as F

session = pyspark.sql.SparkSession.builder.config("spark.sql.autoBroadcastJoinThreshold", "-1").getOrCreate()
events = session.range(1000).selectExpr("id as user_id", "id % 3 as kind", "cast(id % 2 as string) as region")


def dump(frame, path, *partitions, buckets=None, fmt="parquet"):
    writer = frame.write.format(fmt).mode("overwrite")
    if partitions:
        writer = writer.partitionBy(*partitions)
    if buckets is not None:
        writer = writer.bucketBy(*buckets)
    writer.save(path)


dump(events, "out/fine", "region")  # expect: none
dump(events, "out/bad", buckets=(4, "user_id"))  # expect: bucket-by-path-write
dump(events, "out/missing", "country")  # expect: unknown-layout-column


class Job:
    KEY: ClassVar[str] = "user_id"
    BUCKETS = 8
    _spark = None

    @classmethod
    def spark(cls):
        if cls._spark is None:
            cls._spark = pyspark.sql.SparkSession.getActiveSession()
        return cls._spark

    @property
    def table(self):
        return type(self).__name__.lower()

    @cached_property
    def stored(self):
        return self.spark().table(self.table)

    def save(self, frame):
        frame.write.bucketBy(self.BUCKETS, self.KEY).saveAsTable(self.table)
        return self

    def __enter__(self):
        return self

    def __exit__(self, *error):
        return False


class Sorted:
    def save(self, frame):
        return super().save(frame.sortWithinPartitions(self.KEY))


class Clicks(Job): ...


class Views(Sorted, Job):
    BUCKETS = Job.BUCKETS * 2 - 4


class Buys(Job):
    pass


clicks, views = Clicks().save(events), Views().save(events)
with Buys() as buys:
    buys.save(events)
clicks.stored.join(buys.stored, Job.KEY).explain()  # expect: none
clicks.stored.join(views.stored, Job.KEY).explain()  # expect: bucket-count-mismatch
frames = {name: session.table(name) for name in "clicks views buys".split()}
frames["clicks"].join(frames.get("buys"), "user_id").explain()
on_user = partial(pyspark.sql.DataFrame.join, on="user_id", how="left")
on_user(frames["clicks"], frames["buys"]).explain()


def pairs():
    for name, frame in frames.items():
        if name != "views":
            yield name, frame.alias(name)


(_, left), (_, right) = pairs()
left.join(right, F.col("clicks.user_id") == F.col("buys.user_id")).explain()


def fail(message):
    raise ValueError(message)


def pick(kind):
    return frames["buys"] if kind == "buy" else fail(kind)


pick("buy").join(frames["clicks"], "user_id").explain()


def spread(frame):
    frame.repartition(8, "user_id")  # expect: discarded-result
    return frame


spread(events).explain()
context = SQLContext(session.sparkContext, session)
context.sql("SELECT * FROM clicks").join(context.table("buys"), "user_id").explain()
session.udf.register("twice", lambda x: x * 2, "long")
session.sql("SELECT twice(kind) AS t, user_id FROM clicks").join(frames["buys"], "user_id").explain()  # expect: bucketing-lost


@dataclass
class Wrapper:
    df: pyspark.sql.DataFrame

    def __getattr__(self, name):
        return getattr(self.df, name)


Wrapper(frames["clicks"]).groupBy("user_id").count().explain()


def tree(parts):
    if len(parts) == 1:
        return parts[0]
    middle = len(parts) // 2
    return tree(parts[:middle]).unionByName(tree(parts[middle:]))


tree(list(frames.values())).explain()


async def later():
    return frames["clicks"]


import asyncio
asyncio.run(later()).groupBy("user_id").count().explain()
from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor(2) as pool:
    one, two = pool.map(session.table, ["clicks", "buys"])
    three = pool.submit(session.table, "buys").result()
one.join(two, "user_id").explain()
one.join(three, "user_id").explain()
query = """
    SELECT {columns}
    FROM {left} l
    JOIN {right} r USING (user_id)
""".format(columns=", ".join(f"l.{c}" for c in events.columns), left=clicks.table, right=buys.table)
query += " WHERE l.kind IN %s" % ((1, 2),)
session.sql(query).explain()
import pandas as pd
local = pd.DataFrame({"user_id": [1, 2], "score": [0.5, 1.5]})
local.join(local, rsuffix="r").groupby("user_id").agg("sum")  # expect: none
session.createDataFrame(local).join(frames["clicks"], "user_id").explain()  # prints otherwise
session.sparkContext.parallelize([(1, "a")]).toDF(["user_id", "tag"]).join(frames["clicks"], "user_id").explain()
session.createDataFrame([pyspark.sql.Row(user_id=i, n=i * 2) for i in range(3)]).join(frames["clicks"], "user_id").explain()
session.createDataFrame([{"user_id": 1}]).join(frames["clicks"], "user_id").explain()
session.createDataFrame(zip([1, 2], "ab"), ("user_id", "tag")).join(frames["clicks"], "user_id").explain()
session.createDataFrame([1, 2], "int").toDF("user_id").join(frames["clicks"], "user_id").explain()
