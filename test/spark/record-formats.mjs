// Records the cases in test/recorded/formats again on real Spark, with the real table formats.
//
//   node test/spark/record-formats.mjs [FORMAT | FORMAT/CASE | VERSION]...
//
// Needs Maven, which fetches the jars once into the tools folder.

import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { pythonFor } from "./pythons.mjs";

const HERE = dirname(fileURLToPath(import.meta.url));
const ICEBERG = "1.12.0";

/** By format and Spark version, the artifacts to install. Delta and Iceberg have no build for Spark 4.3. */
const RUNTIMES = {
  delta: {
    3.5: { maven: "io.delta:delta-spark_2.12:3.3.2", pip: "delta-spark==3.3.2" },
    "4.0": { maven: "io.delta:delta-spark_2.13:4.0.1", pip: "delta-spark==4.0.1" },
    4.1: { maven: "io.delta:delta-spark_4.1_2.13:4.4.1", pip: "delta-spark==4.4.1" },
  },
  iceberg: {
    3.5: { maven: `org.apache.iceberg:iceberg-spark-runtime-3.5_2.12:${ICEBERG}` },
    "4.0": { maven: `org.apache.iceberg:iceberg-spark-runtime-4.0_2.13:${ICEBERG}` },
    4.1: { maven: `org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:${ICEBERG}` },
  },
  hive: { 3.5: {}, "4.0": {}, 4.1: {}, 4.3: {} },
};

function run(command, args, env = {}) {
  execFileSync(command, args, { stdio: "inherit", env: { ...process.env, ...env } });
}

/** The folder that holds the artifact, the jars that it needs and its Python package. */
function install(python, { maven, pip }) {
  const [group, artifact, version] = maven.split(":");
  const folder = join(dirname(python), "..", "formats", `${artifact}-${version}`);
  if (existsSync(folder)) return folder;
  const partial = `${folder}.partial`;
  mkdirSync(partial, { recursive: true });
  const id = (g, a, v) => `<groupId>${g}</groupId><artifactId>${a}</artifactId><version>${v}</version>`;
  const dependencies = `<dependencies><dependency>${id(group, artifact, version)}</dependency></dependencies>`;
  const pom = join(partial, "pom.xml");
  writeFileSync(pom, `<project><modelVersion>4.0.0</modelVersion>${id("local", "jars", 1)}${dependencies}</project>`);
  // Spark brings its own copy of every library outside the format's group.
  const goal = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies";
  run("mvn", [
    "-q",
    "-B",
    "-f",
    pom,
    goal,
    `-DoutputDirectory=${partial}`,
    `-DincludeGroupIds=${group},io.unitycatalog`,
  ]);
  if (pip)
    run(python, [
      "-m",
      "pip",
      "install",
      "--quiet",
      "--target",
      partial,
      "--no-deps",
      pip,
      "importlib-metadata",
      "zipp",
    ]);
  renameSync(partial, folder);
  return folder;
}

const words = process.argv.slice(2);
const versions = words.filter((word) => /^\d/.test(word));
const named = words.filter((word) => !versions.includes(word));

for (const [format, runtimes] of Object.entries(RUNTIMES)) {
  const folders = named.length === 0 ? [format] : named.filter((name) => name.split("/")[0] === format);
  for (const [version, runtime] of Object.entries(runtimes)) {
    if (folders.length === 0 || (versions.length > 0 && !versions.includes(version))) continue;
    console.log(`${format} on Spark ${version}`);
    const python = await pythonFor(version);
    const jars = runtime.maven && install(python, runtime);
    const cases = folders.map((folder) => join(HERE, "../recorded/formats", folder));
    const args = [join(HERE, "record.py"), "--format", format, ...(jars ? ["--jars", jars] : []), ...cases];
    run(python, args, jars ? { PYTHONPATH: jars } : {});
  }
}
