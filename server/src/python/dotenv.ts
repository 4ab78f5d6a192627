// `dotenv`. A `.env` file is where people keep passwords, so only the names of tables and folders are taken from it.
import { Outside } from "../base/outside.ts";
import type { RunContext } from "../base/run-context.ts";
import { isPlaceName } from "../base/secrets.ts";
import { literalText } from "../base/symbolic.ts";
import { parseConfig } from "../syntax/config-files.ts";
import type { Body } from "./builtins.ts";
import { type Call, valueAt } from "./call.ts";
import { dictOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { findFile } from "./find-files.ts";
import { parameterValue } from "./parameters.ts";
import { textOf } from "./strings.ts";
import { NONE, str } from "./values.ts";

function placesIn(call: Call, context: RunContext): [name: string, value: string][] {
  const given = valueAt(call, 0, "dotenv_path") ?? NONE;
  const found = findFile(given.kind === "none" ? ".env" : textOf(given, call.span, context).value, call.span, context);
  const assigned = (found && (parseConfig("dotenv", found.text)?.data as Map<string, string>)) ?? [];
  return [...assigned].flatMap(([name, value]) =>
    isPlaceName(name) && !value.includes("$") ? [[name, literalText(value)]] : [],
  );
}

/** Each machine has a file of its own, so its values are only defaults. */
export const dotenvLibrary = (): Record<string, Body> => ({
  "dotenv.find_dotenv": (call) => valueAt(call, 0, "filename") ?? str(".env"),
  "dotenv.load_dotenv": (call, context) => {
    for (const [name, value] of placesIn(call, context)) context.service(Outside).environment.set(name, value);
    return undefined;
  },
  "dotenv.dotenv_values": (call, context) => {
    const pairs = placesIn(call, context).map(
      ([name, fallback]) =>
        [str(name), parameterValue({ kind: "environment", name, fallback }, name, context)] as const,
    );
    return dictOf(withEntries(NO_ENTRIES, pairs, true), context);
  },
});
