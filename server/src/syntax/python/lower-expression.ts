import { LIMITS } from "../../base/limits.ts";
import type { CallArgument, Comprehension, Expr, Link, Operation, Parameter, StringPart } from "./ast.ts";
import { textParts } from "./lower-string.ts";
import { interned } from "./names.ts";
import { child, childAfter, childOfType, elements, type SyntaxNode } from "./syntax-node.ts";

export class TooDeep extends Error {}

const LINKS = new Set(["attribute", "call", "subscript"]);

/** Turns the expressions of one line into `Expr`. */
export class ExpressionLowering {
  private depth = 0;

  constructor(private readonly source: string) {}

  text({ start, end }: SyntaxNode): string {
    return this.source.slice(start, end);
  }

  name(node: SyntaxNode): string {
    return interned(this.text(node));
  }

  optional(node: SyntaxNode | undefined): Expr | undefined {
    return node && this.lower(node);
  }

  lower(node: SyntaxNode): Expr {
    if (++this.depth > LIMITS.nesting) throw new TooDeep();
    const result = this.convert(node);
    this.depth--;
    return result;
  }

  private convert(node: SyntaxNode): Expr {
    const { type, start, end } = node;
    switch (type) {
      case "identifier":
        return { kind: "name", start, end, name: this.name(node) };
      case "attribute":
      case "call":
      case "subscript":
        return this.chain(node);
      case "string":
      case "concatenated_string":
        return this.string(node);
      case "integer":
      case "float": {
        const value = Number(this.text(node).replaceAll("_", ""));
        return Number.isNaN(value)
          ? { kind: "other", start, end }
          : { kind: "number", start, end, value, float: type === "float" };
      }
      case "true":
      case "false":
      case "none":
        return { kind: "constant", start, end, value: type === "none" ? null : type === "true" };
      case "parenthesized_expression":
        return node.children.length > 1 ? this.lower(child(node, 1)) : { kind: "other", start, end };
      case "await":
        return node.children.length > 1
          ? { kind: "unary", start, end, operator: type, operand: this.lower(child(node, 1)) }
          : { kind: "other", start, end };
      case "as_pattern_target":
        return node.children.length > 0
          ? this.lower(child(node, 0))
          : { kind: "name", start, end, name: this.name(node) };
      case "binary_operator":
      case "boolean_operator":
        return this.binary(node);
      case "comparison_operator": {
        const rest: Operation[] = [];
        for (let i = 1; i < node.children.length; i += 2) {
          rest.push({ operator: child(node, i).type, operand: this.lower(child(node, i + 1)) });
        }
        return { kind: "compare", start, end, first: this.lower(child(node, 0)), rest };
      }
      case "not_operator":
      case "unary_operator":
        return { kind: "unary", start, end, operator: child(node, 0).type, operand: this.lower(child(node, 1)) };
      case "conditional_expression": {
        const part = (index: number) => this.lower(child(node, index));
        return { kind: "conditional", start, end, yes: part(0), test: part(2), no: part(4) };
      }
      case "list":
      case "set":
        return { kind: type, start, end, items: this.all(elements(node)) };
      case "tuple_pattern":
        if (node.children.length === 3) return this.lower(child(node, 1));
        return { kind: "tuple", start, end, items: this.all(elements(node)) };
      case "tuple":
      case "expression_list":
      case "pattern_list":
      case "list_pattern":
        return { kind: "tuple", start, end, items: this.all(elements(node)) };
      case "dictionary": {
        const entries = elements(node).map((entry) => ({
          key: entry.type === "pair" ? this.lower(child(entry, 0)) : undefined,
          value: this.lower(child(entry, -1)),
        }));
        return { kind: "dict", start, end, entries };
      }
      case "list_comprehension":
        return this.comprehension(node, "list");
      case "generator_expression":
        return this.comprehension(node, "generator");
      case "set_comprehension":
        return this.comprehension(node, "set");
      case "dictionary_comprehension":
        return this.comprehension(node, "dict");
      case "lambda": {
        const parameters = this.parameters(childOfType(node, "lambda_parameters"));
        return { kind: "lambda", start, end, parameters, body: this.lower(child(node, -1)) };
      }
      case "list_splat":
      case "list_splat_pattern":
        return { kind: "starred", start, end, value: this.lower(child(node, 1)) };
      case "slice": {
        const bounds: (Expr | undefined)[] = [undefined];
        for (const part of node.children) {
          if (part.type === ":") bounds.push(undefined);
          else bounds[bounds.length - 1] = this.lower(part);
        }
        return { kind: "slice", start, end, bounds };
      }
      case "named_expression":
        return { kind: "walrus", start, end, name: this.name(child(node, 0)), value: this.lower(child(node, 2)) };
      case "yield": {
        const value = node.children.length > 1 ? this.lower(child(node, -1)) : undefined;
        return { kind: "yield", start, end, value, from: child(node, 1).type === "from" };
      }
      default:
        return { kind: "other", start, end };
    }
  }

  all(nodes: readonly SyntaxNode[]): Expr[] {
    return nodes.map((node) => this.lower(node));
  }

  /** One expression, or a tuple of several. */
  several(nodes: readonly SyntaxNode[], { start, end }: SyntaxNode): Expr {
    const items = this.all(nodes);
    return items.length === 1 ? items[0]! : { kind: "tuple", start, end, items };
  }

  private chain(outer: SyntaxNode): Expr {
    const links: Link[] = [];
    let node = outer;
    while (LINKS.has(node.type)) {
      const { start: from, end } = node;
      const before = child(node, 0).end;
      const { start } = child(node, 1);
      if (node.type === "attribute")
        links.push({ kind: "attribute", from, before, start, end, name: this.name(child(node, 2)) });
      else if (node.type === "call")
        links.push({ kind: "call", from, before, start, end, args: this.args(child(node, 1)) });
      else
        links.push({ kind: "subscript", from, before, start, end, key: this.several(elements(node).slice(1), node) });
      node = child(node, 0);
      while (node.type === "parenthesized_expression") node = child(node, 1);
    }
    const { start, end } = outer;
    links.reverse();
    if (node.type !== "list_splat") return { kind: "chain", start, end, head: this.lower(node), links };
    // The grammar may read `*a.b()` as `(*a).b()`.
    const head = this.lower(child(node, 1));
    const value: Expr = {
      kind: "chain",
      start: head.start,
      end,
      head,
      links: links.map((link) => ({ ...link, from: head.start })),
    };
    return { kind: "starred", start, end, value };
  }

  args(list: SyntaxNode): CallArgument[] {
    return (list.type === "argument_list" ? elements(list) : [list]).map((node): CallArgument => {
      const { type, start, end } = node;
      const inner = type === "keyword_argument" || type === "dictionary_splat" ? child(node, -1) : node;
      const value = this.lower(inner);
      const valueRange = { start: inner.start, end: inner.end };
      if (type === "keyword_argument") return { start, end, keyword: this.name(child(node, 0)), value, valueRange };
      if (type === "dictionary_splat") return { start, end, spread: "**", value, valueRange };
      if (value.kind !== "starred") return { start, end, value, valueRange };
      return { start, end, spread: "*", value: value.value, valueRange: { start: start + 1, end } };
    });
  }

  private binary(outer: SyntaxNode): Expr {
    const rest: Operation[] = [];
    let node = outer;
    for (; node.type === outer.type; node = child(node, 0)) {
      rest.push({ operator: child(node, 1).type, operand: this.lower(child(node, 2)) });
    }
    const { start, end } = outer;
    const first = this.lower(node);
    rest.reverse();
    if (first.kind !== "starred") return { kind: "binary", start, end, first, rest };
    return { kind: "starred", start, end, value: { kind: "binary", start: start + 1, end, first: first.value, rest } };
  }

  private string(node: SyntaxNode): Expr {
    const { start, end } = node;
    const parts: StringPart[] = [];
    for (const literal of node.type === "string" ? [node] : node.children) {
      const [opening = "", letters = ""] = /^(\w*)(?:"""|'''|.)/.exec(this.text(literal)) ?? [];
      const prefix = letters.toLowerCase();
      if (prefix.includes("b")) return { kind: "other", start, end };
      let at = literal.start + opening.length;
      const addText = (upTo: number) =>
        textParts(this.source, { start: at, end: upTo }, prefix).forEach((part) => parts.push(part));
      for (const field of literal.children.filter(({ type }) => type === "interpolation")) {
        addText(field.start);
        const format = this.source.slice(child(field, 1).end, field.end - 1).trim();
        parts.push({ start: field.start, end: field.end, value: this.lower(child(field, 1)), format });
        at = field.end;
      }
      addText(literal.end - (opening.length - prefix.length));
    }
    return { kind: "string", start, end, parts };
  }

  private comprehension(node: SyntaxNode, result: Comprehension["result"]): Expr {
    const body = child(node, 1);
    const clauses = node.children.slice(2, -1).map((clause) => {
      if (clause.type === "if_clause") return { test: this.lower(child(clause, 1)) };
      const sources = elements(clause).slice(elements(clause).findIndex(({ type }) => type === "in") + 1);
      return { target: this.lower(childAfter(clause, "for") ?? clause), iterable: this.several(sources, clause) };
    });
    const key = result === "dict" ? this.lower(child(body, 0)) : undefined;
    const value = this.lower(key ? child(body, 2) : body);
    return { kind: "comprehension", start: node.start, end: node.end, result, key, value, clauses };
  }

  parameters(list: SyntaxNode | undefined): Parameter[] {
    const parameters: Parameter[] = [];
    let plain: "plain" | "keyword" = "plain";
    for (const node of list ? elements(list) : []) {
      const head = node.type.endsWith("_parameter") ? child(node, 0) : node;
      const [, stars, name] = /^(\*{0,2})\s*([^/]*)/.exec(this.text(head)) ?? [];
      const annotation = childOfType(node, "type");
      if (name) {
        parameters.push({
          start: head.start,
          end: head.end,
          name: interned(name),
          form: stars === "*" || stars === "**" ? stars : plain,
          annotation: annotation && this.text(annotation),
          default: this.optional(childAfter(node, "=")),
        });
      }
      if (stars) plain = "keyword";
    }
    return parameters;
  }
}
