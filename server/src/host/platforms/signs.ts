// What one source file says by itself of where it runs.
import type { Document } from "../../engine/document.ts";
import { isSqlFile } from "../../syntax/python/cells.ts";
import type { Data } from "../launchers/data.ts";
import type { Launch } from "../launchers/launch.ts";
import { mayLaunch } from "../launchers/python-files.ts";
import { type Dialect, dialectOf } from "./dialects.ts";
import type { Evidence } from "./evidence.ts";
import { markOf, startsSession } from "./marks.ts";
import { type Mention, mentionsInCode } from "./mentions.ts";

/** Plain data. */
export interface Signs {
  readonly marks: readonly Evidence[];
  readonly mentions?: readonly Mention[];
  readonly session?: Launch;
  readonly dialect?: Dialect;
  readonly startsSession?: boolean;
  /** It starts one on its own machine. */
  readonly isLocal?: boolean;
  readonly mayLaunch?: boolean;
}

/** `shown` is the file's name for the user. */
export async function signsOf({ source, file }: Document, metadata: Data, shown: string): Promise<Signs> {
  const mark = markOf(source, metadata);
  const marks = mark ? [{ platform: mark.platform, source: `${mark.what} ${shown}` }] : [];
  if (isSqlFile(file)) return { marks, dialect: dialectOf(source.text) };
  const mayConfigure =
    metadata !== undefined ||
    /%%configure|%%spark config|%glue_version|%spark_conf|PYSPARK_SUBMIT_ARGS|"environmentId"/.test(source.text);
  const session = mayConfigure ? (await import("../launchers/configure.ts")).sessionOf(source, metadata) : undefined;
  const mentions = mentionsInCode(source.text, shown);
  const starts = startsSession(source);
  const isLocal = starts && /["']local(?:\[|["']\))/.test(source.text);
  return { marks, mentions, session, startsSession: starts, isLocal, mayLaunch: mayLaunch(source) };
}
