// The Spark in each vendor's release. A release that is newer than a table is taken for the table's newest.

export interface Runtime {
  /** The version of Spark, which need not be a modelled one. */
  readonly spark: string;
  /** For people: `Databricks Runtime 15.4`. */
  readonly name: string;
  /** As its file has it. */
  readonly written: string;
}

/** Pairs of the first release that has a Spark and that Spark, oldest first. */
const RELEASES = {
  "Databricks Runtime": "5.0:2.4 7.0:3.0 8.0:3.1 10.0:3.2 11.0:3.3 13.0:3.4 14.0:3.5 17.0:4.0 18.0:4.1 19.0:4.2",
  EMR: "5.0:2.4 6.1:3.0 6.3:3.1 6.6:3.2 6.8:3.3 6.12:3.4 7.0:3.5 8.0:4.0",
  Glue: "1.0:2.4 3.0:3.1 4.0:3.3 5.0:3.5 6.0:4.1",
  "Fabric runtime": "1.1:3.3 1.2:3.4 1.3:3.5 2.0:4.0",
  "Dataproc image": "1.4:2.4 2.0:3.1 2.1:3.3 2.2:3.5 3.0:4.0",
  "delta-spark": "1.0:3.1 1.1:3.2 2.1:3.3 2.4:3.4 3.0:3.5 4.0:4.0 4.1:4.1",
};

export function rankOf(version: string): number {
  const [major = 0, minor = 0] = version.split(".").map(Number);
  return major * 1_000 + minor;
}

export function sparkIn(product: keyof typeof RELEASES, release: string): string | undefined {
  const pairs = RELEASES[product].split(" ").map((pair) => pair.split(":"));
  return pairs.findLast(([first = ""]) => rankOf(first) <= rankOf(release))?.[1];
}

function reader(product: keyof typeof RELEASES, spelling: RegExp): (written?: string) => Runtime | undefined {
  return (written = "") => {
    const release = spelling.exec(written)?.[1]?.replace("_", ".");
    const spark = release && sparkIn(product, release);
    return spark ? { spark, name: `${product} ${release}`, written } : undefined;
  };
}

export const databricksRuntime = reader("Databricks Runtime", /^(\d+(?:\.\d+)?)\.x-/);
export const emrRuntime = reader("EMR", /^emr-(?:spark-)?(\d+\.\d+)/i);
export const glueRuntime = reader("Glue", /^(?:GlueVersion\.V|python3-)?(\d(?:[._]\d)?)$/);
export const fabricRuntime = reader("Fabric runtime", /^(\d\.\d)$/);
export const dataprocRuntime = reader("Dataproc image", /^(\d\.\d)/);

export function sparkRuntime(written = ""): Runtime | undefined {
  const spark = /^v?([2-9]\.\d(?:\.\d+)?)(?!\d)/.exec(written)?.[1];
  return spark === undefined ? undefined : { spark, name: `Spark ${spark}`, written };
}
