"""Measures the share of DataFrame joins that get a plan: python3 join-coverage.py [--misses] REPOSITORY...

Joins are counted with Python's own parser, not ours. In a .py file or notebook cell of a file that names Spark, a
join is a call of `crossJoin`, or of `join` with two or more arguments on anything but `os.path`. That also counts
the pandas, Polars and RDD joins in such files, as misses. A join has a plan if `shufflelens explain` gives one of
kind "join" on its line. Run `npm run build` first.
"""

import ast
import json
import re
import subprocess
import sys
import warnings
from pathlib import Path

CLI = Path(__file__).parents[2] / "dist" / "cli.js"
NAMES_SPARK = re.compile(r"pyspark|\bspark\s*\.")


def cells(path):
    text = path.read_text(encoding="utf-8-sig")
    if path.suffix == ".py":
        return [(None, text)]
    listed = enumerate(json.loads(text).get("cells", []), 1)
    return [(number, "".join(cell["source"])) for number, cell in listed if cell["cell_type"] == "code"]


def is_join(node):
    if not (isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute)):
        return False
    if node.func.attr != "join":
        return node.func.attr == "crossJoin"
    receiver = getattr(node.func.value, "attr", getattr(node.func.value, "id", ""))
    return len(node.args) + len(node.keywords) >= 2 and receiver not in ("path", "osp", "posixpath")


def joins(root):
    for path in sorted([*root.rglob("*.py"), *root.rglob("*.ipynb")]):
        try:
            parts = cells(path)
        except ValueError:
            continue
        if not any(NAMES_SPARK.search(text) for _, text in parts):
            continue
        for cell, text in parts:
            try:
                tree = ast.parse(re.sub(r"(?m)^\s*?[%!][a-z%].*", "", text))
            except SyntaxError:
                continue
            for node in filter(is_join, ast.walk(tree)):
                yield path.relative_to(root).as_posix(), cell, node.func.end_lineno


def main(arguments):
    warnings.simplefilter("ignore", SyntaxWarning)
    total = reached = 0
    for root in [Path(argument) for argument in arguments if argument != "--misses"]:
        run = subprocess.run(["node", CLI, "explain", ".", "--format", "json"], cwd=root, capture_output=True, text=True)
        plans = json.loads(run.stdout)["plans"] if run.stdout else []
        planned = {(plan["file"], plan.get("cell"), plan["line"]) for plan in plans if plan["kind"] == "join"}
        found = list(joins(root))
        misses = [join for join in found if join not in planned]
        total += len(found)
        reached += len(found) - len(misses)
        print(f"{root.name}: {len(found) - len(misses)} of {len(found)}, exit code {run.returncode}")
        if "--misses" in arguments:
            for file, cell, line in misses:
                print(f"  {file}:{line}" + (f" (cell {cell})" if cell else ""))
            print(run.stderr, end="")
    print(f"All: {reached} of {total} ({reached / max(total, 1):.1%})")


main(sys.argv[1:])
