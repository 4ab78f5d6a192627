"""Run small programs on one JVM, each with an empty catalog and an empty folder, and report what they left on disk.

    python run-programs.py PROGRAMS.json RESULTS.json

A program is a list of steps that share their variables. `/lake` in a step stands for its folder, which also holds the
warehouse. The result has, for each step, the exception that it raised, the data files that exist after it, and its
variable `result`.
"""

import json
import logging
import os
import shutil
import sys
import tempfile
from pathlib import Path

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
os.environ["PYSPARK_PYTHON"] = sys.executable
sys.dont_write_bytecode = True
logging.disable()

from pyspark.sql import SparkSession, Window, functions  # noqa: E402


def data_files(lake: Path) -> dict[str, int]:
    return {path.relative_to(lake).as_posix(): path.stat().st_size for path in lake.rglob("part-*")}


def run(root: SparkSession, lake: Path, steps: list[str]) -> list[dict]:
    for table in root.sql("SHOW TABLES").collect():
        root.sql(f"DROP TABLE {table.tableName}")
    root.catalog.clearCache()
    shutil.rmtree(lake, ignore_errors=True)
    variables = {"spark": root.newSession(), "F": functions, "Window": Window, "os": os}
    results = []
    for step in steps:
        error = None
        try:
            exec(step.replace("/lake", lake.as_posix()), variables)
        except Exception as raised:
            error = f"{type(raised).__name__}: {str(raised)[:500]}"
        results.append({"error": error, "files": data_files(lake), "result": variables.get("result")})
    return results


def main(programs: Path, results: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        lake = Path(scratch, "data")
        root = (
            SparkSession.builder.master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.ui.showConsoleProgress", "false")
            # These programs are too short to gain from the optimizing compiler, and need no checksum files.
            .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC")
            .config("spark.hadoop.fs.file.impl", "org.apache.hadoop.fs.RawLocalFileSystem")
            .config("spark.sql.warehouse.dir", str(lake / "warehouse"))
            .getOrCreate()
        )
        root.sparkContext.setLogLevel("OFF")
        results.write_text(json.dumps([run(root, lake, steps) for steps in json.loads(programs.read_text())]))
        root.stop()


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
