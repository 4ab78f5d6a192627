"""What every job shares."""

from pyspark.sql import DataFrame, SparkSession


def session(name: str) -> SparkSession:
    return SparkSession.builder.appName(f"shop-{name}").getOrCreate()


def publish(report: DataFrame, name: str) -> None:
    report.write.mode("overwrite").saveAsTable(f"reports.{name}")
