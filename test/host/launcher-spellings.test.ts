// Each launcher sets dynamic overwrite for `jobs/daily.py`, and none sets it for `jobs/refunds.py`.
import { expect, test } from "vitest";
import { JOB, MODE, surveyed } from "./launch.ts";

const LOSS = ["overwrite-deletes-partitions"];
const SUBMIT = `spark-submit --conf ${MODE}=dynamic jobs/daily.py`;
const CONF = `{"${MODE}": "dynamic"}`;
const DEFAULTS = `[{"Classification": "spark-defaults", "Properties": ${CONF}}]`;
const dag = (code) => ({ "dags/a.py": `import shlex\nfrom airflow import DAG, SparkSubmitOperator, Pod\n${code}` });

test.each([
  { "a.sh": `ssh host <<EOF\n${SUBMIT}\nEOF\n` },
  { "a.sh": `: \${RUN:=$SPARK_HOME/bin/spark-submit}\n$RUN --conf ${MODE}=dynamic jobs/daily.py` },
  { "a.sh": "spark-submit --properties-file conf/a.properties jobs/daily.py", "conf/a.properties": `${MODE}=dynamic` },
  { submit: SUBMIT },
  { "a.bat": `spark-submit ^\r\n --conf ${MODE}=dynamic ^\r\n jobs\\daily.py\r\n` },
  { "a.ps1": `spark-submit \`\n --conf "${MODE}=dynamic" \`\n jobs/daily.py\n` },
  { Dockerfile: `CMD ${JSON.stringify(SUBMIT.split(" ")).replaceAll(",", ", ")}` },
  { crontab: `0 1 * * * ${SUBMIT}` },
  { ".github/workflows/a.yml": `steps:\n  - run: ${SUBMIT}` },
  { "pod.yaml": `command: [/opt/spark/bin/spark-submit]\nargs: [--conf, ${MODE}=dynamic, jobs/daily.py]` },
  { "spark-pipeline.yml": `libraries:\n  - glob: {include: jobs/daily.py}\nconfiguration: ${CONF}` },
  { "a.json": `{"targetBigDataPool": {}, "jobProperties": {"file": "abfss://c/jobs/daily.py", "conf": ${CONF}}}` },
  {
    "a.sh":
      "aws emr create-cluster --release-label emr-7.1.0 --configurations file://emr.json --steps Type=Spark,Args=[jobs/daily.py]",
    "emr.json": DEFAULTS,
  },
  dag(`with DAG("a", default_args={"conf": ${CONF}}):\n    SparkSubmitOperator(application="jobs/daily.py")`),
  dag(`SparkSubmitOperator.partial(conf=${CONF}).expand(application=["jobs/daily.py"])`),
  dag(`Pod(cmds=["spark-submit"], arguments=["--conf", "${MODE}=dynamic", "jobs/daily.py"])`),
  dag(`Pod(steps=[{"Jar": "command-runner.jar", "Args": shlex.split("${SUBMIT}")}])`),
  dag(`SparkSubmitOperator(application="jobs/daily.py", default_args={"conf": ${CONF}})`),
  // These are not understood, and leave the setting unknown.
  { "a.sh": `export PYSPARK_SUBMIT_ARGS="--conf ${MODE}=dynamic pyspark-shell"\npython jobs/daily.py` },
  { "a.sh": `curl -d '{"file": "/jobs/daily.py", "conf": ${CONF}}' $LIVY/batches` },
  { "databricks.yml": `tasks: [{python_file: jobs/daily.py, spark_conf: ${CONF}` },
  { "cdk.json": "{}", "a.ts": `job({ scriptLocation: "s3://b/jobs/daily.py", "--conf": "${MODE}=dynamic" })` },
  dag(`class Ours(SparkSubmitOperator):\n    conf = ${CONF}\nOurs(application="jobs/daily.py")`),
])("%j", async (files) => {
  const jobs = { "jobs/daily.py": JOB, "jobs/refunds.py": JOB.replace('sales")', 'refunds")') };
  const right = await surveyed({ ...jobs, ...files });
  expect([right.rules("jobs/daily.py"), right.rules("jobs/refunds.py")]).toEqual([[], LOSS]);

  const misspelt = Object.entries(files).map(([name, text]) => [name, text.replace("Overwrite", "Overwrit")]);
  const wrong = await surveyed({ ...jobs, ...Object.fromEntries(misspelt) });
  expect(wrong.rules("jobs/daily.py")).toEqual(LOSS);
  expect(wrong.workspace.config.launcherFindings).toHaveLength(1);
});

const NOTEBOOK = "# Databricks notebook source\n";
const launching = (main) => ({ "a.sh": SUBMIT.replace("jobs/daily", "main"), "main.py": main });
test.each([
  [[], dag('SparkSubmitOperator(application="jobs/daily.py", conf=Variable.get("conf"))')],
  [[], dag('SparkSubmitOperator(application="jobs/daily.py", **shared)')],
  [[], { "templates/a.yaml": "mainApplicationFile: jobs/daily.py\nsparkConf:\n  {{- toYaml .Values.conf }}" }],
  [[], launching("import importlib, sys\nimportlib.import_module(sys.argv[1])")],
  [[], launching(`${NOTEBOOK}# MAGIC %run ./jobs/daily`)],
  [[], launching(`${NOTEBOOK}dbutils.notebook.run("./jobs/daily", 0)`)],
  [[], { "helm/values-prod.yaml": `spark:\n  conf:\n    ${MODE}: dynamic` }],
  [[], { "conf/base/spark.yml": `${MODE}: dynamic` }],
  [[], { Dockerfile: `RUN echo "${MODE} dynamic" >> conf/spark-defaults.conf\nCMD spark-submit jobs/daily.py` }],
  [
    LOSS,
    { Dockerfile: 'RUN echo "spark.ui.enabled false" >> conf/spark-defaults.conf\nCMD spark-submit jobs/daily.py' },
  ],
  [LOSS, { "a.sh": `spark-submit jobs/daily.py --conf ${MODE}=dynamic` }],
  [LOSS, { "a.sh": `# ${SUBMIT}\necho "${SUBMIT}"` }],
  [LOSS, { "app.yaml": `# For spark-submit\nspark: ${CONF}` }],
])("the job gets %j beside %j", async (wanted, files) => {
  expect((await surveyed({ "jobs/daily.py": JOB, ...files })).rules("jobs/daily.py")).toEqual(wanted);
});
