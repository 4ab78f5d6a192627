#!/usr/bin/env node
// Starts the bundle with the bytecode that the build saved for it. Another version of V8 ignores that, and compiles.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

/** The build fills it in. It holds a hash of the contents, since V8 compares only a source's length with its cache. */
declare const BUNDLE_NAME: string;

// By default V8 optimises the grammar's lexer at once, which takes longer than explaining a file.
setFlagsFromString("--wasm-tiering-budget=30000000");
// Without inlining, hot code is optimised sooner and at a third of the cost.
setFlagsFromString("--no-turbo-inlining");
// By default the heap grows to four times what is alive.
setFlagsFromString("--heap-growing-percent=25");

const filename = join(__dirname, BUNDLE_NAME);
const cacheFile = `${filename}.cache`;
const script = new Script(
  `(function (require, __filename, __dirname) {"use strict";${readFileSync(filename, "utf8")}\n})`,
  {
    filename,
    cachedData: existsSync(cacheFile) ? readFileSync(cacheFile) : undefined,
  },
);
(script.runInThisContext() as (load: NodeJS.Require, ...paths: string[]) => void)(require, filename, __dirname);

export { cacheFile, script };
