// The select lists of `withColumn`, `withColumnRenamed` and `drop`, and the keys of `dropDuplicates`.
import { foldName } from "../../base/symbolic.ts";
import { alias, opaqueColumns } from "../expressions/build.ts";
import { hiding, hidingFolded, isOpen } from "../expressions/open-schema.ts";
import type { Settings } from "../settings.ts";
import type { Attribute, Expression, Named } from "../trees/expression.ts";
import { findColumn, findName } from "./names.ts";
import type { Resolver } from "./resolver.ts";
import { inScalaSetOrder } from "./scala-set.ts";

export function withColumns(
  output: readonly Attribute[],
  columns: readonly (readonly [string, Expression])[],
): Expression[] {
  const values = new Map(columns.map(([name, value]) => [foldName(name), alias(value, name)]));
  const names = [...values.keys()];
  const added = new Map(values);
  const kept = output.map((column) => {
    if (column.rest) return hiding(column, names);
    const name = foldName(column.name);
    const value = values.get(name);
    if (value) added.delete(name);
    return value ?? column;
  });
  return [...kept, ...added.values()];
}

/** Each rename sees those before it. */
export function renameColumns({ output }: Resolver, names: readonly (readonly [string, string])[]): Expression[] {
  const list: Named[] = [...output];
  const rests = output.flatMap(({ rest }, place) => (rest ? [place] : []));
  const places = new Map(names.map(([from]) => [foldName(from), Array<number>()]));
  for (const [place, { name, rest }] of output.entries()) if (!rest) places.get(foldName(name))?.push(place);
  for (const [from, to] of names) {
    const matching = places.get(foldName(from))?.splice(0) ?? [];
    const open = rests.map((place) => list[place]!).filter((item) => item.kind === "attribute");
    const unnamed = matching.length > 0 ? undefined : findName(open, [from]);
    for (const place of matching) list[place] = alias(list[place]!, to);
    for (const [i, place] of rests.entries()) list[place] = hiding(open[i]!, [from, to]);
    if (unnamed) matching.push(list.push(alias(unnamed, to)) - 1);
    places.get(foldName(to))?.push(...matching);
  }
  return list;
}

export function dropColumns(resolver: Resolver, columns: readonly (string | Expression)[]): Expression[] {
  let list = resolver.output;
  let unsure = false;
  const names = new Set<string>();
  for (const item of columns) {
    const name =
      typeof item === "string" ? item : item.kind === "column" && item.parts.length === 1 ? item.parts[0] : undefined;
    if (name !== undefined) names.add(foldName(name));
    else if (typeof item !== "string") {
      const found =
        item.kind === "attribute"
          ? findColumn(list, item)
          : item.kind === "column"
            ? resolver.lookUp(item.parts)
            : undefined;
      unsure ||= item.kind === "opaque";
      if (found?.kind !== "attribute") continue;
      list = list
        .filter(({ id }) => id !== found.id)
        .map((column) => (column.schema === found.schema ? hiding(column, [found.name]) : column));
    }
  }
  const kept = list.flatMap((column) =>
    column.rest ? hidingFolded(column, names) : names.has(foldName(column.name)) ? [] : column,
  );
  return unsure ? [...kept, opaqueColumns("drop")] : kept;
}

/** Every column of each name. All columns, if no names are given or one is not found. */
export function duplicateKeys(
  output: readonly Attribute[],
  given: readonly string[] | undefined,
  settings: Settings,
): readonly Attribute[] {
  if (given === undefined && isOpen(output)) return output;
  const listed = [...new Set(given ?? output.map(({ name }) => name))];
  const inOrder = settings.flag("dropDuplicates.deterministicKeyOrder.enabled");
  const names = inOrder ? listed : inScalaSetOrder(listed, settings.has("scala213"));
  const byName = new Map<string, Attribute[]>();
  for (const column of output)
    if (!column.rest) byName.set(foldName(column.name), [...(byName.get(foldName(column.name)) ?? []), column]);
  const keys = names.map((name) => {
    const found = byName.get(foldName(name)) ?? [];
    return found.length > 0 ? found : [findName(output, [name])].filter((column) => column?.kind === "attribute");
  });
  return keys.some(({ length }) => length === 0) ? output : keys.flat();
}
