// The magics by which a notebook's cell names its language. Databricks and Zeppelin write one percent sign, and
// Jupyter, Synapse and Fabric two.
import { words } from "../base/words.ts";

const PYTHON = words("python python3 py pyspark ipyspark spark.pyspark spark.ipyspark livy.pyspark");
const SQL = words("sql sparksql spark.sql livy.sql");
const OTHERS = words("md md-sandbox scala r sh fs spark");
/** Cell magics that run their body in the notebook's own language. */
const WRAPPERS = words("time timeit capture prun pretty local");
const SCALA = /^(?:(?:#|--) MAGIC)?[ \t]*(?:(?:val|var) \w+|import org\.|\/\/)/m;

/** The language that a cell's first magic gives to `rest`, the text after it. Nothing for a magic of one line. */
export function languageOfMagic(magic: string, rest: string): "python" | "sql" | "other" | undefined {
  const isCellMagic = magic.startsWith("%%");
  const name = magic.slice(isCellMagic ? 2 : 1).toLowerCase();
  if (SQL.has(name)) return "sql";
  if (PYTHON.has(name) || (isCellMagic && WRAPPERS.has(name))) return "python";
  // Scala in Synapse and Fabric. With sparkmagic it is the session's language, or the one that `-c` names.
  if (isCellMagic && name === "spark") return /^.* -c sql\b/.test(rest) ? "sql" : SCALA.test(rest) ? "other" : "python";
  return isCellMagic || OTHERS.has(name) ? "other" : undefined;
}

/** Whether a cell in neither Python nor SQL runs in the same Spark session. */
export function sharesSession(magic: string): boolean {
  return /^%%?(?:scala|r|spark|sparkr|csharp)$/i.test(magic);
}

/** Whether a shell command, such as `rm -r` or `hdfs dfs -mv`, deletes or moves files. */
export function removesFiles(command: string): boolean {
  return /(?:^|[\s!%-])(?:rmr?|mv)\s/.test(command);
}
