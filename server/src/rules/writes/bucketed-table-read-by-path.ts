import { isFileFormat, shortName } from "../../storage/table.ts";
import { bucketsText, quoted, tableName } from "../../storage/wording.ts";
import type { Rule } from "../rule.ts";
import { readByName } from "./read-by-name.ts";
import { definitionNote, fixOf, holds } from "./sites.ts";

export const bucketedTableReadByPath: Rule = {
  name: "bucketed-table-read-by-path",
  severity: "warning",
  docs: {
    what: "The folder of a bucketed table is read as plain files.",
    why: `The bucket count and columns are in the catalog, not in the files. A read by path gives the same rows, but Spark
does not know how they are laid out, so a join or an aggregate on the bucket key shuffles them again.`,
    wrong: `spark.read.parquet("/data/raw").write.bucketBy(8, "rider_id").option("path", "/data/trips").saveAsTable("trips")
spark.read.parquet("/data/trips").groupBy("rider_id").count().show()`,
    right: `spark.read.parquet("/data/raw").write.bucketBy(8, "rider_id").option("path", "/data/trips").saveAsTable("trips")
spark.table("trips").groupBy("rider_id").count().show()`,
    ignore: "When the reader has no access to the catalog that holds the table, or inspects the files themselves.",
  },
  *check(context) {
    for (const read of context.facts.reads) {
      const { found, source, origin } = read;
      const bucketing = found?.layout?.bucketing;
      if (source.kind !== "path" || found?.kind !== "table" || !bucketing || read.streaming) continue;
      if (!isFileFormat(found.format) || read.table.format !== found.format) continue;
      const statement = read.calls.at(-1)?.statement;
      yield {
        span: !statement || holds(statement, source.span) ? source.span : origin.span,
        calls: origin.calls,
        message: `${quoted(source.name)} is the folder of ${tableName(found)} (${bucketsText(bucketing)}). Read by path, Spark does not know the buckets, and a join on them shuffles. Read the table by name, with \`spark.table\`.`,
        related: definitionNote(found, "is bucketed here"),
        fixes: () =>
          fixOf(`Read the table ${shortName(found)} by name`, "safe", [readByName(context, read, shortName(found))]),
      };
    }
  },
};
