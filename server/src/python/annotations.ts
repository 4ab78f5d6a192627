import type { Span } from "../base/span.ts";
import { Instance, PyClass } from "./classes.ts";
import { sequenceOf } from "./containers.ts";
import { lookUpName } from "./expressions.ts";
import { attributeOf } from "./members.ts";
import { orNone } from "./merge.ts";
import type { Activation } from "./runtime.ts";
import { dependent } from "./unknowns.ts";
import { amended, type Unknown, type Value } from "./values.ts";

const PLAIN = /^(?:str|int|float|bool|bytes|date|datetime)$/;
const COLLECTION = /^(?:\w+\.)?(?:[Ll]ist|Sequence|Iterable|[Ss]et)\[(.*)\]$/;

/** What an annotation adds to a value of which nothing is known. */
export function refine(value: Value, annotation: string | undefined, span: Span, activation: Activation): Value {
  if (value.kind !== "unknown" || annotation === undefined || value.nature) return value;
  const type = /^\w+$/.test(annotation) ? annotation : withoutNone(annotation);
  if (PLAIN.test(type)) return amended(value, { nature: "plain", isText: type === "str" });
  const element = COLLECTION.exec(type)?.[1];
  if (element === undefined) return /^[\w.]+$/.test(type) ? ofClass(value, type, span, activation) : value;
  if (PLAIN.test(element)) return amended(value, { nature: "plain" });
  const sample = refine(dependent(`${value.label}[i]`, `${value.identity}[i]`), element, span, activation);
  return sample.kind === "unknown"
    ? value
    : sequenceOf("list", { values: [], rest: amended(value, { sample }) }, activation.context);
}

export function withoutNone(annotation: string): string {
  return annotation
    .replace(/["'\s]/g, "")
    .replace(/^(?:\w+\.)?Optional\[(.*)\]$/, "$1")
    .replace(/^None\||\|None$/, "");
}

export function classNamed(dotted: string, span: Span, activation: Activation): Value {
  const { context, scope } = activation;
  const [head = "", ...path] = dotted.split(".");
  return path.reduce(
    (owner, name) => attributeOf(owner, name, span, context),
    lookUpName(head, { scope, activation, context }),
  );
}

function ofClass(value: Unknown, dotted: string, span: Span, activation: Activation): Value {
  const type = classNamed(dotted, span, activation);
  if (type instanceof PyClass) return type.members ? value : unknownInstance(type, value, activation);
  if (type.kind === "unknown") return type.nature ? amended(value, { nature: type.nature }) : value;
  return activation.runtime.library.instance(type, value, span) ?? value;
}

/** An object made out of sight. A record's fields are unknown, whatever their defaults. */
export function unknownInstance(type: PyClass, { label, identity }: Unknown, { context }: Activation): Instance {
  const instance = orNone(new Instance(type, identity, context, label));
  if (type.isRecord) for (const name of type.fieldNames) instance.fields.set(name, instance.unknownField(name));
  return instance;
}
