from pyspark.sql import functions as f

from ..config import Config
from .base import Step


def attach(left, right, /, *, on=Config.key, how="left"):
    return left.join(right, on=on, how=how)


class Clean(Step):
    def apply(self, frame):
        for name in frame.columns:
            if name != Config.key:
                frame = frame.withColumn(name, f.coalesce(name, f.lit(0)))
        return frame


class Attach(Step):
    def __init__(self, other):
        self.__other = other

    def apply(self, frame):
        return attach(frame, self.__other)


class Totals(Step):
    def __init__(self, *keys):
        super().__init__()
        self.keys = keys

    def apply(self, frame):
        return frame.groupBy(*self.keys).agg(f.sum("amount"))
