import { describe, expect, test } from "vitest";
import { dedent } from "../fixture.ts";
import { folder } from "../folder.ts";

const CLEAN = dedent(`
  spark.conf.set("spark.sql.autoBroadcastJoinThreshold", -1)
  def main(note="ab"):
      rows = spark.range(9)
      for name, count in [("a", 8), ("b", 4)]:
          rows.write \\
              .bucketBy(count, "id").saveAsTable(name)
      note = "ab"; spark.sql("""
          SELECT 'ab' FROM a JOIN b USING (id)
      """).explain()
      rows.repartition(2)  # shufflelens: ignore[discarded-result]
      note = "ab"; rows.write.bucketBy(4, "id").parquet("out")
`);

const VARIANTS = {
  crlf: CLEAN.replaceAll("\n", "\r\n"),
  cr: CLEAN.replaceAll("\n", "\r"),
  "byte-order mark": `\uFEFF${CLEAN}`,
  tabs: CLEAN.replaceAll("    ", "\t\t\t\t"),
  "no last line end": CLEAN.trimEnd(),
  "naïve 名前": CLEAN.replaceAll("rows", "röwß").replaceAll("note", "名前メモ"),
  emoji: CLEAN.replaceAll('"ab"', '"😀"'),
};

describe("a file as people save it gives the same findings, in the same places, and keeps its form when fixed", () => {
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

  test.each(Object.entries(VARIANTS))("%s", (name, text) => {
    clean ??= outcome("clean", CLEAN);
    expect(clean.found.map(([rule]) => rule)).toEqual(
      expect.arrayContaining(["bucket-count-mismatch", "bucket-by-path-write"]),
    );
    const { found, problems, fixed } = outcome(name, text);
    expect({ found, problems }).toEqual({ found: clean.found, problems: [] });
    expect(fixed).not.toContain(".parquet(");
    const form = (source) => [source.startsWith("\uFEFF"), ...new Set(source.match(/\r\n?|\n/g)), source.endsWith(")")];
    expect(form(fixed)).toEqual(form(text));
  });
});
