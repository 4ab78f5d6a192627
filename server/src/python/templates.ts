// The text that a Jinja template gives, worked out from its tree as Python's own strings are.
import { LIMITS } from "../base/limits.ts";
import type { RunContext } from "../base/run-context.ts";
import type { Span } from "../base/span.ts";
import { searchable } from "../base/symbolic.ts";
import { hasTemplateTags, parseTemplate, type Template, type TemplateNode } from "../syntax/templates.ts";
import { implicitCall } from "./call.ts";
import { compare, every, not, some, truthOf } from "./comparisons.ts";
import { lookUpKey } from "./container-methods.ts";
import { dictOf, itemsOf, listOf, NO_ENTRIES, withEntries } from "./containers.ts";
import { attributeOf, callMethod, itemOf } from "./members.ts";
import { mergeValues } from "./merge.ts";
import { constantText, defaultText, parameterValue } from "./parameters.ts";
import { concat, inserted, substring, textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import {
  bool,
  type Entries,
  FALSE,
  int,
  NONE,
  spanInString,
  type Str,
  str,
  table,
  TRUE,
  type Value,
} from "./values.ts";

const CONSTANTS = table<Value>({ "true True": TRUE, "false False": FALSE, "none None": NONE });
const STRING_FILTERS = table({ lower: "lower", upper: "upper", trim: "strip", replace: "replace" });

type Names = Map<string, Value>;

class Rendering {
  #steps = 0;

  constructor(
    private readonly source: Str,
    private readonly template: Template,
    /** The arguments of `render`. */
    private readonly given: Entries,
    private readonly span: Span,
    private readonly context: RunContext,
  ) {}

  block(nodes: readonly TemplateNode[], names: Names): Str {
    return concat(
      nodes.map((node) => this.#statement(node, names)),
      this.span,
      this.context,
    );
  }

  #statement(node: TemplateNode, names: Names): Str {
    const { source, span, context } = this;
    const start = this.template.starts.get(node);
    this.#steps++;
    switch (node.type) {
      case "StringLiteral":
        return start === undefined ? str(node.value) : substring(source, start, start + node.value.length);
      case "Comment":
      case "Macro":
        return str("");
      case "Set":
        if (node.assignee.type === "Identifier")
          names.set(node.assignee.value, node.value ? this.#value(node.value, names) : this.block(node.body, names));
        return str("");
      case "If": {
        const truth = this.#truth(node.test, names);
        if (truth !== undefined) return this.block(truth ? node.body : node.alternate, names);
        const [yes, no] = [new Map(names), new Map(names)];
        const text = this.#either(this.block(node.body, yes), this.block(node.alternate, no));
        for (const [name, value] of [...yes, ...no])
          names.set(name, yes.get(name) === no.get(name) ? value : this.#unknown(name));
        return textOf(text, span, context);
      }
      case "For":
        return this.#loop(node, names);
      default: {
        const end = start === undefined ? 0 : source.value.indexOf("}}", start) + 2;
        const place = start !== undefined && end > start ? spanInString(source, start, end) : undefined;
        return inserted(textOf(this.#value(node, names), span, context), place);
      }
    }
  }

  #loop({ loopvar, iterable, body, defaultBlock }: TemplateNode & { type: "For" }, names: Names): Str {
    const { span, context } = this;
    const { values, rest } = itemsOf(this.#value(iterable, names), span, context);
    this.#steps += values.length;
    if (rest || this.#steps > LIMITS.plainLoopSteps) return textOf(this.#unknown("…"), span, context);
    if (values.length === 0) return this.block(defaultBlock, names);
    const passes = values.map((item, i) => {
      const loop = { index: int(i + 1), index0: int(i), first: bool(i === 0), last: bool(i === values.length - 1) };
      const pairs = Object.entries(loop).map(([name, value]) => [str(name), value] as const);
      const inner = new Map(names).set("loop", dictOf(withEntries(NO_ENTRIES, pairs, true), context));
      const [targets, parts] =
        loopvar.type === "TupleLiteral" ? [loopvar.value, itemsOf(item, span, context).values] : [[loopvar], [item]];
      for (const [at, target] of targets.entries())
        if (target.type === "Identifier") inner.set(target.value, parts[at] ?? this.#unknown(target.value));
      return this.block(body, inner);
    });
    return concat(passes, span, context);
  }

  #unknown(label: string): Value {
    return fresh(label, this.span, this.context, "plain", `/${this.#steps++}`);
  }

  #either(a: Value, b: Value): Value {
    const { identity } = fresh("…", this.span, this.context, "plain", `/${this.#steps++}`);
    return mergeValues(a, b, { label: "…", identity, at: this.span }, this.context);
  }

  /** Whether the node is a name that nothing has given a value. */
  #isUndefined(node: TemplateNode, names: Names): boolean | undefined {
    if (node.type !== "Identifier") return this.#value(node, names).kind === "unknown" ? undefined : false;
    if (names.has(node.value) || CONSTANTS.has(node.value)) return false;
    const found = lookUpKey(this.given, str(node.value));
    return found === undefined ? undefined : found === null;
  }

  #truth(node: TemplateNode, names: Names): boolean | undefined {
    return node.type === "Identifier" && this.#isUndefined(node, names) ? false : truthOf(this.#value(node, names));
  }

  #variable(name: string, fallback?: Value): Value {
    return parameterValue({ kind: "variable", name, fallback: defaultText(fallback) }, name, this.context);
  }

  #value(node: TemplateNode, names: Names): Value {
    const found = this.#known(node, names);
    return typeof found === "boolean" ? bool(found) : (found ?? this.#unknown("…"));
  }

  #known(node: TemplateNode, names: Names): Value | boolean | undefined {
    const { span, context } = this;
    const value = (part: TemplateNode) => this.#value(part, names);
    const choice = (test: TemplateNode, yes: Value, no: Value) => {
      const truth = this.#truth(test, names);
      return truth === undefined ? this.#either(yes, no) : truth ? yes : no;
    };
    switch (node.type) {
      case "StringLiteral":
        return str(node.value);
      case "IntegerLiteral":
        return int(node.value);
      case "ArrayLiteral":
      case "TupleLiteral":
        return listOf(node.value.map(value), context);
      case "Identifier": {
        const name = node.value;
        return names.get(name) ?? CONSTANTS.get(name) ?? lookUpKey(this.given, str(name)) ?? this.#variable(name);
      }
      case "MemberExpression": {
        const owner = value(node.object);
        if (node.computed || node.property.type !== "Identifier")
          return itemOf(owner, value(node.property), span, context);
        const name = node.property.value;
        // Airflow's `params.db`.
        if (owner.kind === "unknown" && owner.label === "params") return this.#variable(name);
        if (owner.kind === "dict") return lookUpKey(owner.entries.get(), str(name)) ?? this.#unknown(name);
        return attributeOf(owner, name, span, context);
      }
      case "CallExpression": {
        const { callee, args } = node;
        if (callee.type !== "MemberExpression" || callee.property.type !== "Identifier") return undefined;
        const owner = value(callee.object);
        const isReading =
          owner.kind === "str" || (owner.kind === "dict" && /^(?:items|keys|values|get)$/.test(callee.property.value));
        return isReading ? this.#send(owner, callee.property.value, args.map(value)) : undefined;
      }
      case "FilterExpression":
        return this.#filtered(node, names);
      case "TestExpression": {
        const { operand, test, negate } = node;
        const tests = {
          defined: () => not(this.#isUndefined(operand, names)),
          none: () => compare("is", value(operand), NONE),
        };
        const truth = test.value === "defined" || test.value === "none" ? tests[test.value]() : undefined;
        return negate ? not(truth) : truth;
      }
      case "UnaryExpression":
        return node.operator.value === "not" ? not(this.#truth(node.argument, names)) : undefined;
      case "BinaryExpression": {
        const {
          operator: { value: operator },
          left,
          right,
        } = node;
        if (operator === "and") return every([left, right].map((side) => this.#truth(side, names))) && value(right);
        if (operator === "or")
          return this.#truth(left, names) === false ? value(right) : some([this.#truth(left, names)]) && value(left);
        if (operator === "~")
          return concat(
            [left, right].map((side) => textOf(value(side), span, context)),
            span,
            context,
          );
        return /^(?:[=!<>]=|[<>]|(?:not )?in)$/.test(operator)
          ? compare(operator, value(left), value(right))
          : undefined;
      }
      case "SelectExpression":
        return node.lhs.type === "StringLiteral" ? choice(node.test, value(node.lhs), str("")) : undefined;
      case "Ternary":
        return choice(node.condition, value(node.trueExpr), value(node.falseExpr));
      default:
        return undefined;
    }
  }

  #filtered({ operand, filter }: TemplateNode & { type: "FilterExpression" }, names: Names): Value | undefined {
    const [callee, given] = filter.type === "CallExpression" ? [filter.callee, filter.args] : [filter, []];
    const name = callee.type === "Identifier" ? callee.value : "";
    const args = given.map((arg) => this.#value(arg, names));
    if (name === "default" && operand.type === "Identifier") {
      const isUndefined = this.#isUndefined(operand, names);
      if (isUndefined !== false) return isUndefined ? args[0] : this.#variable(operand.value, args[0]);
    }
    const value = this.#value(operand, names);
    if (name === "join") return this.#send(str(constantText(args[0]) ?? ""), name, [value]);
    if (/^(?:safe|string|sqlsafe)$/.test(name) || (name === "default" && args.length === 1)) return value;
    const method = STRING_FILTERS.get(name);
    return method ? this.#send(value, method, args) : undefined;
  }

  #send(receiver: Value, name: string, args: readonly Value[]): Value {
    return callMethod(receiver, { ...implicitCall(this.context.origin(this.span), args), name }, this.context);
  }
}

/** Nothing if the template is not understood. A name that `given` may hold, but does not show, is a parameter. */
export function rendered(source: Str, given: Entries, span: Span, context: RunContext): Str | undefined {
  const text = searchable(source.value);
  if (!hasTemplateTags(text)) return source;
  const template = parseTemplate(text);
  return template && new Rendering(source, template, given, span, context).block(template.body, new Map());
}
