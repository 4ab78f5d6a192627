"""Record what Spark's own parser makes of the lines in test/recorded/sql-parser.

    python record-sql-parser.py
"""

import json
import logging
import os
import re
from pathlib import Path

os.environ["SPARK_LOCAL_IP"] = "127.0.0.1"
logging.disable()

from pyspark.errors import ParseException  # noqa: E402
from pyspark.sql import SparkSession  # noqa: E402

FOLDER = Path(__file__).resolve().parent.parent / "recorded" / "sql-parser"

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
parser = spark._jsparkSession.sessionState().sqlParser()


def statement(sql: str) -> dict:
    try:
        plan = parser.parsePlan(sql)
    except ParseException:
        return {"sql": sql, "node": None}
    tree = plan.treeString()
    return {
        "sql": sql,
        "node": plan.nodeName(),
        "tables": sorted(name.replace(", ", ".") for name in re.findall(r"UnresolvedRelation \[(.*?)\]", tree)),
        "joins": sorted(re.findall(r"Join (?:UsingJoin\(|NaturalJoin\(|lateral-subquery.*, )?(Inner|Cross|\w+Outer|LeftSemi|LeftAnti)", tree)),
    }


def lines(name: str) -> list[str]:
    return (FOLDER / name).read_text(encoding="utf-8").splitlines()


recording = {
    "statements": [statement(sql) for sql in lines("statements.txt")],
    "expressions": [{"sql": sql, "bracketed": parser.parseExpression(sql).sql()} for sql in lines("expressions.txt")],
}
groups = (f'"{key}": [\n' + ",\n".join(map(json.dumps, items)) + "\n]" for key, items in recording.items())
name = "parsed-{}.{}.json".format(*spark.version.split(".")[:2])
(FOLDER / name).write_text("{\n" + ",\n".join(groups) + "\n}\n", encoding="utf-8")
