// A member of an unknown object is the same value each time it is asked for, until the code changes that object.
import { CellMap } from "../base/cell-map.ts";
import type { RunContext } from "../base/run-context.ts";
import { type Span, spanKey } from "../base/span.ts";
import { fresh } from "./unknowns.ts";
import { amended, type Unknown, type Value } from "./values.ts";

class Changes {
  /** By the identity of an object, what tells its last change from others. */
  readonly last: CellMap<string>;

  constructor(context: RunContext) {
    this.last = new CellMap<string>(context, (_a, _b, at) => spanKey(at));
  }
}

export function noteChange(owner: Unknown, span: Span, context: RunContext): void {
  if (!owner.nature) context.service(Changes).last.set(owner.identity, fresh("", span, context).identity);
}

/** What an attribute, an item or a method of `owner` gives now, if it would give `member` had nothing changed. */
export function asChanged(member: Value, owner: Unknown, context: RunContext): Value {
  if (member.kind !== "unknown" || owner.nature) return member;
  const change = context.service(Changes).last.get(owner.identity);
  return change === undefined ? member : amended(member, { identity: `${member.identity}'${change}` });
}
