// The moments at which a run deletes a folder or a table's rows, other than by writing there.
import type { Origin } from "../base/span.ts";
import type { Context } from "./context.ts";
import type { Removal } from "./facts.ts";

export function noteRemoval(context: Context, how: Removal["how"], name: string, origin: Origin): void {
  context.facts.removals.push({ how, name, origin, order: context.takeTurn() });
}
