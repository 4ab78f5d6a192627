import builtins
import contextlib
import importlib
from functools import reduce

PARTS = 2
from settings import *
from pyspark.sql.functions import col, max, sum

import registry

df = spark.createDataFrame([(1, 2, 3)], "a long, b long, c long")
KEY = "spark.sql.shuffle.partitions"


def counted():
    spark.conf.set(KEY, 5)
    try:
        return df.groupBy("a").count()
    finally:
        spark.conf.unset(KEY)


counted().explain()


@contextlib.contextmanager
def partitions(count):
    old = spark.conf.get(KEY)
    spark.conf.set(KEY, count)
    yield
    spark.conf.set(KEY, old)


def inside():
    with partitions(6):
        df.groupBy("b").count().explain()
        return df.groupBy("c").count()


inside().explain()


class Partitions:
    def __init__(self, count):
        self.count = count

    def __enter__(self):
        spark.conf.set(KEY, self.count)

    def __exit__(self, *error):
        spark.conf.unset(KEY)


def inside_object():
    with Partitions(7):
        return df.distinct()


inside_object().explain()


@partitions(9)
def decorated():
    df.groupBy("a", "b").count().explain()


decorated()
df.repartition(PARTS, *KEYS).explain()
df.repartition(builtins.max(PARTS, 12)).agg(max("a"), sum("b")).explain()
df.repartition(importlib.import_module("settings").PARTS).explain()
reduce(lambda frame, name: registry.STEPS[name](frame), ["spread", "total"], df).explain()
registry.Base.make("wide").apply(df).explain()
with contextlib.suppress(KeyError):
    late = df.repartition(3)
late.explain()


def count_of(name):
    try:
        return {"a": 4}[name]
    except KeyError:
        return 10


df.repartition(count_of("a")).explain()
df.repartition(count_of("z")).explain()


def validated(count):
    if count < 1:
        raise ValueError(count)
    return count


try:
    size = validated(0)
except ValueError:
    size = 11
df.repartition(size).explain()
try:
    size = int("13")
except ValueError:
    size = 1
df.repartition(size).explain()
names = iter(df.columns)
next(names)
df.repartition(*names).explain()
pending = [df.repartition(2), df.repartition(3), df.repartition(4)]
while len(pending) > 1:
    pending.append(pending.pop(0).union(pending.pop(0)))
pending[0].explain()
steps = [lambda frame: frame.repartition(n) for n in (2, 15)]
steps[0](df).explain()
for i, (name, count) in enumerate(sorted({"b": 3, "a": 5}.items(), key=lambda pair: -pair[1]), start=1):
    if i == 1:
        continue
    df.repartition(count * i, name).explain()
first, *others = df.columns
df.repartition(len(others), first).explain()
layout = {"count": 4} | {"keys": others[::-1]}
layout["count"] **= 2
del layout["keys"][0]
df.repartition(layout["count"], *layout["keys"]).explain()
