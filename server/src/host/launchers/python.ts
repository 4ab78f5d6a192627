// What a Python launcher hands to Airflow, boto3, the CDK, an SDK or `subprocess`, as the interpreter works it out.
import { finish } from "../../base/work.ts";
import type { Host } from "../../engine/interpret.ts";
import { pySpark } from "../../pyspark/pyspark.ts";
import type { Call } from "../../python/call.ts";
import type { Library } from "../../python/library.ts";
import { PyPath } from "../../python/paths.ts";
import { runProgram } from "../../python/program.ts";
import { Runtime } from "../../python/runtime.ts";
import { fresh, unknownAttribute, unknownResult } from "../../python/unknowns.ts";
import { UnseenCalls } from "../../python/unseen-calls.ts";
import { isSequence, optionText, type Unknown, type Value } from "../../python/values.ts";
import { Context } from "../../session/context.ts";
import type { Source } from "../../syntax/source.ts";
import { CALLEE, type Data, entriesOf, type Fields, textAt, UNKNOWN } from "./data.ts";
import { shellWords } from "./shell.ts";

const RUNS_COMMAND = /^(?:run|call|check_call|check_output|Popen|system|exec_command)$/;
/** These give their argument in another form. */
const CONVERTS = /^(?:dumps|deepcopy|to_json_string|from_dict)$/;
const DEEPEST = 40;

/** The arguments of each call, by keyword or position. A call whose result is an argument stands inside the other. */
export function callsIn(source: Source, host: Host): Data {
  const context = new Context(source, host);
  const results = new Map<string, Data>();
  const outermost = new Set<Data>();
  /** What the last DAG gives each of its operators. */
  let defaults: [string, Data][] = [];

  const dataOf = (value: Value, depth = 0): Data => {
    if (depth > DEEPEST) return UNKNOWN;
    if (value.kind === "none") return undefined;
    if (value instanceof PyPath) return dataOf(value.text());
    if (value.kind === "unknown") {
      const result = results.get(value.identity);
      outermost.delete(result);
      return result ?? /GlueVersion\.V\d_\d$/.exec(value.label)?.[0] ?? UNKNOWN;
    }
    if (isSequence(value)) {
      const { values, rest } = value.items.get();
      return [...values.map((item) => dataOf(item, depth + 1)), ...(rest ? [UNKNOWN] : [])];
    }
    if (value.kind !== "dict") return optionText(value)?.replace(/\uFDD0[^\uFDD2]*\uFDD2/g, UNKNOWN) ?? UNKNOWN;
    const { pairs, open } = value.entries.get();
    const known = [...pairs.values()].map(
      ([key, item]) => [optionText(key) ?? UNKNOWN, dataOf(item, depth + 1)] as const,
    );
    return new Map(open ? [[UNKNOWN, UNKNOWN], ...known] : known);
  };

  const fieldsOf = (name: string, { args, moreKeywords }: Call): Fields => {
    const keyOf = (index: number): string => (RUNS_COMMAND.test(name) && index === 0 ? "args" : String(index));
    return new Map([
      [CALLEE, name],
      ...(moreKeywords ? [[UNKNOWN, UNKNOWN] as const] : []),
      ...args.map(({ keyword, value }, i) => [keyword ?? keyOf(i), dataOf(value)] as const),
    ]);
  };

  const resultOf = (name: string, callee: Unknown, fields: Fields): Data => {
    if (CONVERTS.test(name)) return fields.get("0");
    if (name === "split" && callee.identity.startsWith("shlex")) return shellWords(textAt(fields, "0") ?? UNKNOWN);
    // `Operator.partial(…).expand(…)` is one operator.
    if (name === "expand") return new Map([...fields, ...entriesOf(dataOf(callee))]);
    return name.endsWith("Operator") ? new Map([...defaults, ...fields]) : fields;
  };

  context.service(UnseenCalls).listener = (callee, call) => {
    if (context.service(Runtime).isRehearsing) return;
    const name = nameOf(callee, call);
    const fields = fieldsOf(name, call);
    const result = resultOf(name, callee, fields);
    if (/^dag$/i.test(name)) defaults = entriesOf(fields.get("default_args"));
    results.set(fresh("", call.span, context).identity, result);
    outermost.add(result);
  };
  const library: Library = {
    ...pySpark(context),
    mayBeUsedIn: () => true,
    // Nothing here is a frame or a column in disguise.
    methodOfUnknown: (receiver, call) => unknownResult(unknownAttribute(receiver, call.name), call, context),
  };
  finish(runProgram(source, host, library, context));
  return [...outermost];
}

/** The name that a function has in its library, whatever it is imported as. `Operator.partial(…)` is the operator. */
function nameOf({ identity }: Unknown, { name, receiver }: Call): string {
  const isMethod = receiver !== undefined && name !== "partial" && !identity.endsWith(`.${name}`);
  return isMethod ? name : (/\w+$/.exec(identity)?.[0] ?? name);
}
