import collections
import copy
import functools
import itertools
import json
import operator
import os
import re
import sys
from abc import ABC, abstractmethod
from dataclasses import asdict, dataclass, field, fields
from enum import Enum, IntEnum, auto
from typing import Final, NamedTuple, TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

df = spark.createDataFrame([(1, 2, 3, "x")], "a long, b long, c_id long, d string")


def keys(*names):
    return df.repartition(4, *names)


settings = json.loads('{"buckets": 6, "keys": ["a", "b"]}')
df.repartition(settings["buckets"], *settings["keys"]).explain()
groups = collections.defaultdict(list)
groups["x"].append("a")
groups["x"].append("b")
keys(*groups["x"]).explain()
keys(*sorted(df.columns, key=len, reverse=True)[:1]).explain()
keys(max(df.columns, key=len)).explain()
keys(*[c for c in df.columns if re.match(r".*_id$", c)]).explain()
keys(re.sub(r"\W+", "_", "c id")).explain()
keys(*itertools.chain.from_iterable([["a"], ["b"]])).explain()
for left, right in itertools.product(["a"], ["b"]):
    keys(left, right).explain()
for pair in itertools.combinations(["a", "b"], 2):
    keys(*pair).explain()
keys(*dict.fromkeys(["b", "a", "b"])).explain()
keys(*[name for name, kind in df.dtypes if kind == "string"]).explain()
from pyspark.sql.types import LongType, NumericType, StringType
keys(*[f.name for f in df.schema if isinstance(f.dataType, StringType)]).explain()
keys(*[f.name for f in df.schema if f.dataType == LongType()]).explain()
keys(*[f.name for f in df.schema if isinstance(f.dataType, NumericType)]).explain()
keys(next(c for c in df.columns if c.endswith("_id"))).explain()
keys(*sorted(set(df.columns) - {"a", "d"})).explain()
df.repartition(pow(2, 3), "a").explain()
df.repartition(divmod(17, 5)[0], "a").explain()
df.repartition(12 & 6 | 1, "a").explain()
df.repartition(len(df.columns) * 2 if "a" in df.columns else 1, "a").explain()
df.repartition(int(spark.conf.get("spark.sql.shuffle.partitions")) // 2, "a").explain()
df.repartition(round(7.6), operator.itemgetter(1)(df.columns)).explain()


class Size(IntEnum):
    SMALL = 4
    LARGE = 16


class Key(Enum):
    a = auto()
    b = auto()

    @property
    def column(self):
        return F.col(self.name)


df.repartition(Size.LARGE.value, Key.b.column).explain()
df.repartition(Key.b.value, *[k.name for k in Key]).explain()
keys(Size.SMALL.name[2].lower()).explain()


class Options(TypedDict):
    on: str
    how: str


spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
other = spark.createDataFrame([(1, 2)], "a long, z long")
df.join(other, **Options(on="a", how="left")).explain()


@dataclass
class Spec:
    on: list = field(default_factory=lambda: ["a"])
    how: str = "right"


df.join(other, **asdict(Spec())).explain()
df.join(other, **vars(Spec(how="anti"))).explain()
df.join(other, **Spec(how="semi").__dict__).explain()


class Layout(NamedTuple):
    count: int
    key: str = "a"


df.repartition(*Layout(3)._replace(key="b")).explain()
df.repartition(Layout(3)._asdict()["count"]).explain()


class Step(ABC):
    registry = {}

    def __init_subclass__(cls):
        Step.registry[cls.__name__] = cls

    @abstractmethod
    def apply(self, frame): ...

    def __call__(self, frame):
        return self.apply(frame)


class Spread(Step):
    def __init__(self):
        self._count = 2

    @property
    def count(self):
        return self._count

    @count.setter
    def count(self, value):
        self._count = value * 2

    def apply(self, frame):
        return frame.repartition(self.count)


step = Spread()
step.count = 5
df.transform(step).explain()
Step.registry["Spread"]()(df).explain()
(step(df) if hasattr(step, "apply") else df).explain()
df.repartition(getattr(step, "missing", 9)).explain()
(step(df) if callable(step) else df).explain()
(df.repartition(2) if type(df.columns) is list else df).explain()
(df.repartition(2) if step else df).explain()
(df.repartition(2) if step is not None else df).explain()
(df.repartition(2) if other is not None else df).explain()
(df.repartition(2) if other else df).explain()


def maybe_join(frame, extra=None):
    if extra is None:
        return frame
    return frame.join(extra, "a")


maybe_join(df, other).explain()
maybe_join(df).explain()


def spread(self, n):
    return self.repartition(n, "b")


DataFrame.spread = spread
df.spread(7).explain()
getattr(df, "repartition")(3).explain()
operator.methodcaller("repartition", 3)(df).explain()
repartition = df.repartition
repartition(5).explain()
functools.reduce(DataFrame.union, map(keys, ["a", "b"])).explain()


@functools.lru_cache(maxsize=None)
def cached_count():
    return 11


df.repartition(cached_count()).explain()
try:
    count = settings["missing"]
except KeyError:
    count = 13
df.repartition(count).explain()
try:
    wide = df.repartition(6)
except Exception:
    wide = None
wide.explain()
match {"kind": "hash", "keys": ["a", "b"]}:
    case {"kind": "range"}:
        matched = df
    case {"kind": "hash", "keys": [first, *_]}:
        matched = keys(first)
matched.explain()
match Layout(5, "b"):
    case Layout(count=n, key=k):
        df.repartition(n, k).explain()
match ("b", 3):
    case (str() as k, int(n)):
        df.repartition(n, k).explain()
queue = collections.deque(["a", "b"])
keys(queue.popleft()).explain()
n = 0
while True:
    n += 1
    if n == 3:
        break
df.repartition(n).explain()
keys("{k}".format_map({"k": "a"}), f"{'b':s}", "%(k)s" % {"k": "d"}).explain()
keys(os.path.basename("x/a"), os.path.splitext("b.csv")[0]).explain()
globals()["late"] = 17
df.repartition(late).explain()
