// The files other than sources that a job loads.
import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { WorkspaceDisk } from "../../server/src/host/disk.ts";
import { Project } from "../../server/src/host/project.ts";
import { JOIN, loud, writer } from "../engine/jobs.ts";
import { folder } from "../folder.ts";

const LOAD = 'import yaml\nconf = yaml.safe_load(open("settings.yaml"))\n';

async function open(files) {
  const disk = folder({ "job.py": JOIN, "trips.py": writer("trips", 8), ...files });
  const project = await Project.open(disk.root);
  project.loadFiles();
  const rules = () => loud(project.workspace.diagnostics(disk.path("job.py"))).map(({ rule }) => rule);
  return { ...disk, project, rules };
}

test("editing a file that a run has read updates the findings", async () => {
  const { project, path, write, rules } = await open({
    "load.py": LOAD + writer("riders", 'conf["buckets"]'),
    "settings.yaml": "buckets: 4",
  });
  expect(rules()).toEqual(["bucket-count-mismatch"]);
  write("settings.yaml", "buckets: 8");
  await project.changedOnDisk([path("settings.yaml")]);
  expect(rules()).toEqual([]);
});

test("such a run is cached, without the file's secrets or the values that it did not use", async () => {
  const { project, path } = await open({
    "load.py": `${LOAD}spark.range(9).toDF(conf["password"]).write.option("path", conf["url"]).saveAsTable(conf["name"])\n`,
    "copy.py": 'spark.table("riders").write.saveAsTable("copied")\n',
    "settings.yaml": "name: riders\npassword: hunter2\nurl: s3://lake/riders?sig=hunter3\nunused: hunter4\n",
  });
  project.useCache({ cache: true, cacheDir: path("cache") });
  expect(project.workspace.plans(path("copy.py"))[0].text).not.toContain("hunter");
  project.saveCache();
  const bytes = readFileSync(path(`cache/${readdirSync(path("cache"))[0]}`), "latin1");
  // A string with a placeholder is stored with two bytes to a character.
  const saved = bytes.replaceAll("\0", "");
  expect(saved).toContain("s3://lake/riders?");
  expect(saved).not.toContain("hunter");
});

test("no file outside the workspace is read", () => {
  const { path } = folder({ "inside/own.yaml": "own", "outside.yaml": "other" });
  symlinkSync(path("outside.yaml"), path("inside/link.yaml"));
  const disk = new WorkspaceDisk(path("inside"));
  const names = ["own.yaml", "link.yaml", "../outside.yaml", "missing.yaml", "."];
  expect(names.map((name) => disk.text(path(`inside/${name}`)))).toEqual(["own", ...Array(4).fill(undefined)]);
});
