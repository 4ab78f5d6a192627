import fc from "fast-check";
import { expect, test } from "vitest";
import { followChanges } from "../../client/src/anchor.ts";
import { mentionsSpark } from "../../client/src/spark-words.ts";
import { layOut } from "../../client/src/webview/layout.ts";

test.each([
  ["python", "from pyspark.sql import functions", true],
  ["python", 'self.spark.table("t")', true],
  ["python", 'def save(df):\n    df.write.bucketBy(8, "k")', true],
  ["python", "context = GlueContext(sc)", true],
  ["python", 'import pandas\nsparkline(df.groupby("k").sum().join(other))', false],
  ["sql", "CREATE TABLE t (k INT) USING parquet", true],
  ["sql", "SELECT * FROM a JOIN b USING (k)", false],
  ["markdown", "pyspark", false],
])("%s %j starts the server: %s", (language, text, expected) => {
  expect(mentionsSpark(language, () => text)).toBe(expected);
});

test("the panel's anchor stays on its call", () => {
  const change = (rangeOffset, rangeLength, text) => ({ rangeOffset, rangeLength, text });
  expect(followChanges(10, [change(20, 5, ""), change(0, 0, "# a\n")])).toBe(14);
  expect(followChanges(10, [change(2, 8, "")])).toBe(2);
  expect(followChanges(10, [change(0, 50, "x".repeat(50))])).toBe(10);
  expect(followChanges(10, [change(5, 50, "")])).toBe(5);
});

const { operator } = fc.letrec((tie) => ({
  operator: fc.oneof(
    { maxDepth: 6 },
    fc.record({ children: fc.constant([]) }),
    fc.record({ children: fc.array(tie("operator"), { minLength: 1, maxLength: 3 }) }),
    fc.record({ exchange: fc.constant("shuffle"), children: fc.tuple(tie("operator")) }),
  ),
}));

const overlap = (a, b) =>
  a.firstRow <= b.lastRow && b.firstRow <= a.lastRow && a.firstColumn <= b.lastColumn && b.firstColumn <= a.lastColumn;

test("in a diagram nothing overlaps, exchanges lie between stages, and other operators in exactly one", () => {
  const property = fc.property(operator, (root) => {
    const { cells, stages } = layOut(root);
    for (const cell of cells) {
      expect(cells.filter((other) => overlap(cell, other)).length).toBe(1);
      const drawn = { ...cell, firstRow: cell.lastRow };
      expect(stages.filter((stage) => overlap(drawn, stage)).length).toBe(cell.operator.exchange ? 0 : 1);
    }
  });
  fc.assert(property, { seed: 1 });
});
