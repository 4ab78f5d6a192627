// What code asks of the file system, and does to it, in the folders that the library reads and writes.
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { listOf } from "./containers.ts";
import { filesMatching, isCheckedIn } from "./find-files.ts";
import { libraryOf } from "./runtime.ts";
import { textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { amended, NONE, str, TRUE, type Value } from "./values.ts";

/** A value that is true if the folder is there, and false if it is not or is empty. */
export function presenceOf(path: string, label: string, span: Span, context: RunContext): Value {
  if (isCheckedIn(path, span, context)) return TRUE;
  return amended(fresh(label, span, context, "foreign"), { assume: libraryOf(context).folders.watch(path) });
}

/** Databricks shows Python its file system under `/dbfs`. */
export function pathAt(call: Call, position: number, keyword: string, context: RunContext): string {
  return textOf(valueAt(call, position, keyword) ?? NONE, call.span, context).value.replace(/^\/dbfs\//, "dbfs:/");
}

const exists: Body = (call, context) =>
  presenceOf(pathAt(call, 0, "path", context), `${call.name}()`, call.span, context);

export const fileLibrary = (): Record<string, Body> => ({
  "os.path.exists os.path.lexists os.path.isdir os.path.isfile": exists,
  "glob.glob": (call, context) => {
    const matches = filesMatching(str(pathAt(call, 0, "pathname", context)), call.span, context);
    return matches ? listOf(matches, context) : exists(call, context);
  },
  "os.listdir": (call, context) => {
    libraryOf(context).folders.require(pathAt(call, 0, "path", context));
    return exists(call, context);
  },
  "shutil.rmtree": (call, context) => {
    libraryOf(context).folders.delete(pathAt(call, 0, "path", context), call.span);
    return NONE;
  },
  "shutil.copytree": (call, context) => {
    libraryOf(context).folders.copy(pathAt(call, 0, "src", context), pathAt(call, 1, "dst", context), call.span);
    return valueAt(call, 1, "dst");
  },
  "shutil.move os.rename os.renames os.replace": (call, context) => {
    libraryOf(context).folders.move(pathAt(call, 0, "src", context), pathAt(call, 1, "dst", context), call.span);
    return fresh(`${call.name}()`, call.span, context, "foreign");
  },
});
