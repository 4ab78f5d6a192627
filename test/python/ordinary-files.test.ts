import { describe, expect, test } from "vitest";
import { dedent } from "../fixture.ts";
import { folder } from "../folder.ts";

const CLEAN = dedent(`
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
  def main(note="ab"):
      rows = spark.range(9)
      rows.write.bucketBy(8, "id").saveAsTable("a")
      rows.write \\
          .bucketBy(4, "id").saveAsTable("b")
      note = "ab"; spark.sql("""
          SELECT 'ab' FROM a JOIN b USING (id)
      """).explain()
      rows.repartition(2)  # shufflelens: ignore[discarded-result]
      note = "ab"; rows.write.bucketBy(4, "id").parquet("out")
`);

const VARIANTS = {
  crlf: (text) => text.replaceAll("\n", "\r\n"),
  cr: (text) => text.replaceAll("\n", "\r"),
  "byte-order mark": (text) => `\uFEFF${text}`,
  tabs: (text) => text.replaceAll("    ", "\t\t\t\t"),
  "no last line end": (text) => text.trimEnd(),
  "naïve 名前": (text) => text.replaceAll("rows", "röwß").replaceAll("note", "名前メモ"),
  emoji: (text) => text.replaceAll('"ab"', '"😀"'),
};

describe("a file as people save it gives the same findings in the same places, and the same fixes", () => {
  const outcome = (name, text) => {
    const { json, run, read } = folder({ [`${name}/my job.py`]: text });
    const { diagnostics, problems } = json("check");
    const found = diagnostics.map(({ rule, line, column, endLine, endColumn }) => [
      rule,
      line,
      column,
      endLine,
      endColumn,
    ]);
    run("check", "--fix", "--unsafe-fixes");
    return { found, problems, fixed: read(`${name}/my job.py`) };
  };
  let clean;

  test.each(Object.entries(VARIANTS))("%s", (name, vary) => {
    clean ??= outcome("clean", CLEAN);
    expect(clean.found.map(([rule]) => rule)).toEqual(
      expect.arrayContaining(["bucket-count-mismatch", "bucket-by-path-write"]),
    );
    expect(clean.fixed).not.toBe(CLEAN);
    expect(outcome(name, vary(CLEAN))).toEqual({ found: clean.found, problems: [], fixed: vary(clean.fixed) });
  });
});
