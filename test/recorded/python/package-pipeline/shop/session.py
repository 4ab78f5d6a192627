from functools import lru_cache

from pyspark import SparkConf
from pyspark.sql import SparkSession

DEFAULTS = (("autoBroadcastJoinThreshold", -1), ("shuffle.partitions", 32))


@lru_cache
def get_spark(name, **overrides):
    conf = SparkConf().setAppName(name)
    for key, value in {**dict(DEFAULTS), **overrides}.items():
        conf.set("spark.sql." + key, str(value))
    return SparkSession.builder.config(conf=conf).getOrCreate()
