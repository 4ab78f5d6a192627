// The file systems that a Spark job has at hand: a notebook's `dbutils.fs`, and Hadoop's through the JVM.

import { type Call, valueAt } from "../python/call.ts";
import { joinValues, workingFolder } from "../python/paths.ts";
import { type Printable, textOf } from "../python/strings.ts";
import { Builtin, NONE, PyObject, str, type Str, table, unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { folderExists, needs } from "../session/guards.ts";
import { copyFolder, deleteFolder, moveFolder } from "../session/tables.ts";
import { pathKey } from "../tables/catalog/catalog.ts";
import { answerOf } from "./existence.ts";
import { WidgetUtilities } from "./widgets.ts";

const OPERATIONS = table<"test" | "list" | "delete" | "move" | "copy">({
  "exists isDirectory globStatus": "test",
  "ls listStatus listFiles getFileStatus getContentSummary": "list",
  "rm delete": "delete",
  "mv rename": "move",
  "cp fastcp": "copy",
});

/** A method of a file system, whose first arguments are paths. */
export function fileSystemMethod(call: Call, context: Context): Value | undefined {
  const operation = OPERATIONS.get(call.name);
  const [path, target] = [valueAt(call, 0, "dir", "path", "source"), valueAt(call, 1, "to", "dest")].map(
    (value) => operation && value && textOf(value, call.span, context).value,
  );
  if (path === undefined) return undefined;
  if (operation === "list") needs(context, pathKey(path));
  if (operation === "list" || operation === "test") return answerOf(folderExists(context, path), call, context);
  if (operation === "delete") deleteFolder(context, path, call.span);
  else if (target !== undefined && operation === "move") moveFolder(context, path, target, call.span);
  else if (target !== undefined) copyFolder(context, path, target, call.span);
  return undefined;
}

/** `dbutils` and its like, of which only `fs` and `widgets` bear on Spark. */
export class NotebookUtilities extends PyObject {
  constructor(private readonly dotted: string) {
    super();
  }

  override attribute(name: string): Value {
    const dotted = `${this.dotted}.${name}`;
    if (name === "widgets") return new WidgetUtilities();
    return name === "fs" ? new NotebookUtilities(dotted) : unknown(dotted, dotted, "foreign");
  }

  override method(call: Call, context: Context): Value | undefined {
    return fileSystemMethod(call, context);
  }
}

/** The copies of the files that were sent with the job, which are in its working folder. */
export class SparkFiles extends PyObject {
  override method(call: Call, context: Context): Value | undefined {
    const folder = workingFolder(call.span, context);
    if (call.name === "getRootDirectory") return folder;
    return call.name === "get"
      ? joinValues([folder, valueAt(call, 0, "filename") ?? NONE], call.span, context)
      : undefined;
  }
}

/** `org.apache.hadoop.fs.Path`. Whatever takes one for its first argument is a `FileSystem`. */
export class HadoopPath extends PyObject implements Printable {
  constructor(private readonly path: Str) {
    super();
  }

  text(): Str {
    return this.path;
  }

  override method({ name }: Call): Value | undefined {
    return name === "toString" ? this.path : undefined;
  }
}

export const HADOOP_PATH = new Builtin(
  "Path",
  ({ args, span }, context) =>
    new HadoopPath(str(args.map(({ value }) => textOf(value, span, context).value).join("/"))),
);
