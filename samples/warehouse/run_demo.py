"""Run every job on a small made-up shop, in a temporary warehouse: `python run_demo.py`."""

import runpy
import sys
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

JOBS = ["load_sales", "load_activity", "customer_value", "churn_risk", "ticket_orders", "daily_traffic"]
SOME_TIME = "timestamp_seconds(1735732800 + id % 365 * 86400)"
INPUTS = {
    "landing.orders": f"""id AS order_id, id * 7 % 20000 AS customer_id, id % 8000 AS product_id,
        int(id % 3 + 1) AS quantity, {SOME_TIME} AS placed_at, if(id % 97 = 0, 'test', 'paid') AS status
        FROM range(60000)""",
    "landing.customers": """id AS customer_id, concat('User', id, '@example.com') AS email,
        concat('C', id % 20) AS country_code, date(timestamp_seconds(id * 60000)) AS signed_up FROM range(20000)""",
    "landing.tickets": f"""id AS ticket_id, id * 3 % 20000 AS customer_id, concat('topic ', id % 9) AS topic,
        date({SOME_TIME}) AS opened FROM range(15000)""",
    "landing.products": """id AS product_id, concat('category ', id % 30) AS category,
        int(id * 37 % 9000 + 99) AS price_cents FROM range(8000)""",
    "landing.page_views": f"""id div 4 AS session_id, id % 8000 AS product_id, int(id % 90) AS seconds,
        {SOME_TIME} AS viewed_at FROM range(40000)""",
    "shop.countries": "concat('C', id) AS country_code, concat('region ', id % 4) AS region FROM range(0, 20, 1, 1)",
    "partner.reviews": "id % 8000 AS product_id, int(id % 5 + 1) AS stars FROM range(24000)",
}


def prepare(spark: SparkSession) -> None:
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    spark.conf.set("spark.sql.shuffle.partitions", 16)
    # Scaled down with the data, so that Spark broadcasts only what it would in production.
    spark.conf.set("spark.sql.autoBroadcastJoinThreshold", "2KB")
    for database in ["landing", "shop", "partner", "reports"]:
        spark.sql(f"CREATE DATABASE {database}")
    for table, query in INPUTS.items():
        spark.sql(f"SELECT {query}").write.saveAsTable(table)


def run_jobs(folder: Path) -> None:
    sys.path.insert(0, str(folder))
    for job in JOBS:
        runpy.run_path(str(folder / f"{job}.py"), run_name="__main__")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        spark = SparkSession.builder.config("spark.sql.warehouse.dir", scratch).getOrCreate()
        prepare(spark)
        run_jobs(Path(__file__).parent / "jobs")
        for report in spark.catalog.listTables("reports"):
            print(report.name, spark.table(f"reports.{report.name}").count(), "rows")
        spark.stop()
