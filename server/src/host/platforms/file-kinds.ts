// The files around the sources that may tell of the platform, the version or a job's settings, by their paths from the root.
import { isWithin, parentOf } from "../paths.ts";
import { anyOf } from "../patterns.ts";
import type { ProjectFiles } from "../project-files.ts";

export const BUNDLE = /\/databricks\.ya?ml$/;
export const FABRIC_ENVIRONMENT = /\/Setting\/Sparkcompute\.yml$/;
export const SPARK_DEFAULTS = /\/spark-defaults\.conf$/;
export const SHELL_SCRIPT =
  /\.(?:sh|bash|ksh|zsh|sbatch|slurm)$|(?:^|\/bin|\/scripts?)\/(?!\w+file$|crontab$)[a-z][\w-]*$/;
export const MAKEFILE = /\/(?:GNUm|[Mm])akefile$|\.mk$/;
/** In a language of their own, of which only the commands are read. */
export const OTHER_SCRIPT =
  /\.(?:bat|cmd|ps1|cron)$|\/(?:[Jj]ustfile|Jenkinsfile|Procfile|crontab|[\w.-]*Dockerfile[\w.-]*)$/;
export const YAML = /\.ya?ml$/;
/** Helm's values and Kedro's `spark.yml`, which set up the sessions of jobs that never load them. */
export const SESSION_YAML = /\/values[\w.-]*\.ya?ml$|\/conf\/\w+\/spark\.ya?ml$/;
/** Not a table's log, what dbt builds, or a dashboard. */
export const JSON_FILE = /(?<!\/(?:_delta_log|target)\/[^/]*|\.lvdash)\.json$/;
export const TERRAFORM = /\.tf(?:vars)?$/;
export const IMAGE = /\/(?:[\w.-]*Dockerfile[\w.-]*|(?:docker-)?compose[\w.-]*\.ya?ml)$/;
export const OOZIE = /\/workflow\.xml$/;
export const TYPESCRIPT = /(?<!\.d|\.test)\.ts$/;
const STACK = /\/(?:cdk\.json|Pulumi\.yaml)$/;
export const README = /^\/readme(?:\.(?:md|rst|txt))?$/i;
export const PROSE = /\.md$/;
/** Only the releases that these mention are read. */
const SETTINGS =
  /\.(?:cfg|ini|conf|properties|toml|hcl|bicep|template|tf?tpl|j2)$|\/(?:pom\.xml|build\.sbt|[\w.]*\.env(?:\.\w+)?)$/;

export const LOCK_FILE = /\/(?:uv|poetry|pdm|Pipfile)\.lock$|\/pylock\.toml$/;
/** The most exact first. */
export const PIN_FILES = [
  LOCK_FILE,
  /\/pyproject\.toml$/,
  /\/requirements\.(?:txt|in)$/,
  /\/[\w.-]*(?:[Rr]equirements?|reqs|deps|constraints)[\w.-]*(?:\/[\w.-]+)?\.(?:txt|in|pip|lock)$/,
  /\/(?:Pipfile|setup\.py|setup\.cfg|tox\.ini|pixi\.toml|(?:env|conda|meta)[\w.-]*\.ya?ml)$/,
];

export const PIN_FILE = anyOf("", ...PIN_FILES);
const SUPPORTING = anyOf(
  "",
  SHELL_SCRIPT,
  MAKEFILE,
  OTHER_SCRIPT,
  YAML,
  JSON_FILE,
  TERRAFORM,
  OOZIE,
  TYPESCRIPT,
  PROSE,
  SETTINGS,
  PIN_FILE,
);

/** The TypeScript that defines infrastructure. */
export function inStacks(files: ProjectFiles): string[] {
  const stacks = files.named(STACK).map(parentOf);
  return files.named(TYPESCRIPT).filter((file) => stacks.some((stack) => isWithin(stack, file)));
}

export function isSupporting(path: string): boolean {
  return SUPPORTING.test(path) || README.test(path);
}
