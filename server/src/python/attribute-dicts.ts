// The dictionaries whose entries are attributes too: those of OmegaConf, Box, EasyDict and Munch.
import type { Dict, Value } from "./values.ts";

const withAttributes = new WeakSet<Dict>();

export function giveAttributes(dict: Dict): Dict {
  withAttributes.add(dict);
  return dict;
}

export function hasAttributes(value: Value): boolean {
  return value.kind === "dict" && withAttributes.has(value);
}
