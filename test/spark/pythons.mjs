// Finds the Python that has a given PySpark, and installs it on first use. Needs python3 and Java 17.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** The release that stands for each modelled version. */
export const RELEASES = { 3.5: "3.5.5", "4.0": "4.0.1", 4.1: "4.1.2", 4.3: "4.3.0" };

export function pythonFor(version) {
  const release = RELEASES[version];
  if (!release) throw new Error(`No Spark ${version}. Choose from ${Object.keys(RELEASES).join(", ")}.`);
  const folder = join(process.env.SHUFFLELENS_TOOLS ?? join(homedir(), ".cache", "shufflelens"), `spark-${version}`);
  const python = join(folder, "bin", "python");
  // pip writes the launcher last, so an interrupted install is done again.
  if (!existsSync(join(folder, "bin", "spark-submit"))) {
    execFileSync("python3", ["-m", "venv", folder], { stdio: "inherit" });
    const packages = [`pyspark==${release}`, "pandas<3", "pyarrow", "setuptools"];
    execFileSync(python, ["-m", "pip", "install", "--quiet", ...packages], { stdio: "inherit" });
  }
  return python;
}
