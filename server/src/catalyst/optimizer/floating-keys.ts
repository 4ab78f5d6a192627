// 0.0 and -0.0 are equal but hash apart, so Spark normalizes floating-point keys. That defeats bucketing on them.
import { call } from "../expressions/build.ts";
import type { Expression } from "../expressions/expression.ts";
import { isCall, mapChildren, mapSame, readsOnly, references, replace } from "../expressions/traversal.ts";
import { make } from "../logical/make.ts";
import { isFloating } from "../types.ts";
import { up } from "./rule.ts";

export function normalized(key: Expression): Expression {
  if (!isFloating(key.type) || isCall(key, "knownfloatingpointnormalized")) return key;
  return call("knownfloatingpointnormalized", [call("normalizenanandzero", [key], key.type)], key.type);
}

export const normalizeFloatingKeys = up(["join", "window"], (node) => {
  if (node.kind === "window") {
    const partitionBy = mapSame(node.partitionBy, normalized);
    return partitionBy === node.partitionBy ? undefined : make({ ...node, partitionBy });
  }
  const isOneSided = (key: Expression): boolean =>
    references(key).length > 0 && node.children.some(({ output }) => readsOnly(key, output));
  const inKeys = (part: Expression): Expression | undefined => {
    if (isCall(part, "and")) return undefined;
    const links = isCall(part, "=") && part.children.every(isOneSided) && !isOneSided(part);
    return links ? mapChildren(part, normalized) : part;
  };
  const condition = node.condition && replace(node.condition, inKeys);
  return condition === node.condition ? undefined : make({ ...node, condition });
});
