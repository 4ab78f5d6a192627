import type { Expr, Line, Link, Pattern } from "./ast.ts";
import type { ExpressionLowering } from "./lower-expression.ts";
import { child, childOfType, type SyntaxNode } from "./syntax-node.ts";

/** Turns the header of a `case` into a `Line`. */
export function lowerCase(clause: SyntaxNode, lowering: ExpressionLowering): Line {
  const condition = childOfType(clause, "if_clause");
  const guard = condition && lowering.lower(child(condition, 1));
  return { kind: "case", pattern: oneOrSequence(clause, lowering), guard };
}

const subpatterns = ({ children }: SyntaxNode) => children.filter(({ type }) => type === "case_pattern");

/** Without a comma, brackets only group. */
function oneOrSequence(node: SyntaxNode, lowering: ExpressionLowering): Pattern {
  const items = subpatterns(node).map((item) => pattern(item.children, lowering));
  return items.length === 1 && !childOfType(node, ",") ? items[0]! : { kind: "sequence", items };
}

/** The grammar gives some patterns, such as `-1`, no node of their own. */
function pattern(nodes: readonly SyntaxNode[], lowering: ExpressionLowering): Pattern {
  const node = nodes.at(-1);
  const lower = (part: SyntaxNode) => pattern(part.children, lowering);
  switch (node?.type) {
    case undefined:
    case "_":
      return { kind: "capture" };
    case "case_pattern":
      return lower(node);
    case "keyword_pattern":
      return pattern(node.children.slice(2), lowering);
    case "as_pattern":
      return { kind: "capture", name: lowering.text(child(node, -1)), inner: lower(child(node, 0)) };
    case "splat_pattern":
      return { kind: "rest", name: lowering.text(child(node, -1)) };
    case "union_pattern":
      return { kind: "or", items: split(node.children, "|").map((part) => pattern(part, lowering)) };
    case "tuple_pattern":
      return oneOrSequence(node, lowering);
    case "list_pattern":
      return { kind: "sequence", items: subpatterns(node).map(lower) };
    case "dict_pattern": {
      const entries = split(node.children.slice(1, -1), ",").map((entry) => split(entry, ":"));
      const keys = entries.map(([key = [], item]) => item && constant(key, lowering));
      return { kind: "mapping", keys, items: entries.map((entry) => pattern(entry.at(-1) ?? [], lowering)) };
    }
    case "class_pattern": {
      const keys = subpatterns(node).map((item) => /^(\w+)\s*=/.exec(lowering.text(item))?.[1]);
      return { kind: "class", type: dottedName(child(node, 0), lowering), keys, items: subpatterns(node).map(lower) };
    }
    default:
      return node?.type === "dotted_name" && !lowering.text(node).includes(".")
        ? { kind: "capture", name: lowering.text(node) }
        : { kind: "value", value: constant(nodes, lowering) };
  }
}

function split(nodes: readonly SyntaxNode[], separator: string): SyntaxNode[][] {
  const parts: SyntaxNode[][] = [[]];
  for (const node of nodes) {
    if (node.type === separator) parts.push([]);
    else parts.at(-1)?.push(node);
  }
  return parts.filter(({ length }) => length > 0);
}

function constant(nodes: readonly SyntaxNode[], lowering: ExpressionLowering): Expr {
  const node = nodes.at(-1)!;
  if (node.type === "dotted_name") return dottedName(node, lowering);
  const operand = lowering.lower(node);
  return nodes.length > 1 ? { kind: "unary", start: node.start, end: node.end, operator: "-", operand } : operand;
}

function dottedName(node: SyntaxNode, lowering: ExpressionLowering): Expr {
  const { start, end } = node;
  const [name = "", ...rest] = lowering.text(node).split(/\s*\.\s*/);
  const links = rest.map((part): Link => ({ kind: "attribute", from: start, before: start, start, end, name: part }));
  return { kind: "chain", start, end, head: { kind: "name", start, end, name }, links };
}
