from contextlib import contextmanager

from .config import Table


class Store:
    def __init__(self, spark, config):
        self.spark, self.config = spark, config

    def __setitem__(self, table, frame):
        writer = frame.write.mode("overwrite").options(**{"path": self.config.path(table)})
        if table.buckets:
            writer = writer.bucketBy(table.buckets, self.config.key)
        writer.saveAsTable(self.config.name(table))


def load(spark, config, table, columns=None):
    frame = spark.table(config.name(table))
    return frame.select(*columns) if columns else frame


def query(spark, config, text):
    return spark.sql(text.format(**{t.value: config.name(t) for t in Table}))


@contextmanager
def setting(spark, key, value):
    old = spark.conf.get(key)
    spark.conf.set(key, value)
    try:
        yield
    finally:
        spark.conf.set(key, old)
