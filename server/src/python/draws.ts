// Whether a function gives another result each time it is called.
import { words } from "../base/words.ts";
import { scopeOf } from "../syntax/python/binder.ts";
import { Clause } from "../syntax/python/module.ts";
import type { PyFunction } from "./functions.ts";
import { linesOf } from "./skipped.ts";

const DRAWING_NAMES = words("uuid1 uuid4 random randint randrange uniform choice token_hex");
const DRAWING = /^(?:uuid\.uuid[14]|random\.(?:random|randint|randrange|uniform|choice)|secrets\.token_hex)$/;

/** The dotted name of the first random function that its own lines call, unless they also set the seed. */
export function drawOf(fn: PyFunction): string | undefined {
  const { code, env } = fn;
  if (code instanceof Clause && !scopeOf(env.activation.module.source, code).mentions(DRAWING_NAMES)) return undefined;
  const lines = linesOf(fn);
  const imports = lines.flatMap((line) => line.imports);
  const dottedOf = (name: string): string | undefined => {
    const imported = imports.find((each) => each.as === name);
    if (imported) return imported.member ? `${imported.module}.${imported.member}` : imported.module;
    const value = env.scope.find(name);
    return value?.kind === "unknown" ? value.identity : undefined;
  };
  const called = lines
    .flatMap(({ calls }) => calls)
    .map(({ path: [root = "", ...rest], method = [] }) => [dottedOf(root), ...rest].concat(method).join("."));
  return called.includes("random.seed") ? undefined : called.find((name) => DRAWING.test(name));
}
