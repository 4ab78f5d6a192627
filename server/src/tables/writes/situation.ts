// What a format's rules may ask about a write. Where the source does not give an answer, each possible one is tried.

import { isSymbolic } from "../../base/symbolic.ts";
import type { Layout } from "../catalog/table.ts";
import type { Write } from "../catalog/write.ts";

export const OVERWRITE_MODE_KEY = "spark.sql.sources.partitionOverwriteMode";
/** With it, a table that is created over a folder with files replaces them, where Spark would raise. */
export const CREATES_OVER_FILES_KEY = "spark.sql.legacy.allowNonEmptyLocationInCTAS";

export type Deletion =
  | "nothing"
  | "everything"
  /** The partitions for which the frame has rows. */
  | "written partitions"
  /** The partitions that match the static values of `PARTITION (...)`. */
  | "named partitions"
  /** The rows that match `replaceWhere`, the condition of `overwrite`, or the keys of an upsert. */
  | "matching rows";

/** Why a format refuses a write, whatever its rows and columns. */
export type Refusal =
  | "needs a table format"
  | "other format"
  | "other partitioning"
  | "dynamic beside a condition"
  | "dynamic beside overwriteSchema"
  | "dynamic disabled"
  | "keys beside a replace"
  | "append only";

/** With `anew`, the write's own format and layout take the place of those that were there. */
export type Effect = { readonly deletes: Deletion; readonly anew?: boolean } | { readonly raises: Refusal };

/** One format's rules. They return nothing for a write that is not modelled. */
export type FormatRules = (situation: Situation) => Effect | undefined;

/** Something that the source does not give. */
export type Unknown =
  "mode" | "format" | "stored format" | "layout" | "existence" | "release" | `option ${string}` | `setting ${string}`;

/** An effect, with the place of the answer that led to it among those to each unknown. */
export interface Possibility {
  readonly effect: Effect | undefined;
  readonly answers: ReadonlyMap<Unknown, number>;
}

export class Situation {
  readonly #answers: Map<Unknown, number>;

  private constructor(
    readonly write: Write,
    answers: ReadonlyMap<Unknown, number>,
    private readonly untried: ReadonlyMap<Unknown, number>[],
  ) {
    this.#answers = new Map(answers);
  }

  /** Runs the rules once for each way of answering what they ask. */
  static explore(write: Write, rules: FormatRules): Possibility[] {
    const untried: ReadonlyMap<Unknown, number>[] = [new Map()];
    const found: Possibility[] = [];
    for (const answers of untried) {
      const situation = new Situation(write, answers, untried);
      found.push({ effect: rules(situation), answers: situation.#answers });
    }
    return found;
  }

  either<T>(unknown: Unknown, answers: readonly [T, ...T[]]): T {
    if (!this.#answers.has(unknown)) {
      for (let at = 1; at < answers.length; at++) this.untried.push(new Map(this.#answers).set(unknown, at));
      this.#answers.set(unknown, 0);
    }
    return answers[this.#answers.get(unknown) ?? 0] as T;
  }

  /** The writer's option in lower case. `values` are those that matter, should the source not give it. */
  option(key: string, ...values: [string, ...string[]]): string | undefined {
    const value = this.write.options?.get(key.toLowerCase())?.value;
    if (value !== undefined) return this.given(`option ${key}`, value, values);
    return this.write.openOptions ? this.either(`option ${key}`, [undefined, ...values]) : undefined;
  }

  setting(key: string, ...values: [string, ...string[]]): string | undefined {
    const value = this.write.settings.proven(key);
    return value === undefined ? undefined : this.given(`setting ${key}`, value, values);
  }

  given(unknown: Unknown, value: string, values: [string, ...string[]]): string {
    return isSymbolic(value) ? this.either(unknown, values) : value.toLowerCase();
  }

  /** The writer's `partitionOverwriteMode`. */
  get modeOption(): string | undefined {
    return this.option("partitionOverwriteMode", "static", "dynamic");
  }

  get sessionIsDynamic(): boolean {
    return this.setting(OVERWRITE_MODE_KEY, "static", "dynamic") === "dynamic";
  }

  get overwrites(): boolean {
    const { mode } = this.write;
    return mode === "unknown" ? this.either("mode", [false, true]) : mode === "overwrite";
  }

  /** Whether the statement itself names partition columns. */
  get namesPartitions(): boolean {
    const { layout, partlyKnown } = this.write;
    return hasPartitions(layout) || (partlyKnown === true && this.either("layout", [true, false]));
  }

  /** Whether what exists has partitions. A statement that names some fits no other table. */
  get isPartitioned(): boolean {
    const { existing, layout, partitionSpec } = this.write;
    if (existing?.layout) return hasPartitions(existing.layout);
    return hasPartitions(layout) || Boolean(partitionSpec?.length) || this.either("layout", [true, false]);
  }

  /** What an overwrite of an existing table deletes, going by its `PARTITION (...)`. */
  overwritten(isDynamic: () => boolean): Deletion {
    const { existing, partitionSpec = [] } = this.write;
    const named = partitionSpec.filter(({ value }) => value !== undefined).length;
    const all = existing?.layout?.partitionColumns.length ?? partitionSpec.length;
    if (named > 0) return named < all && isDynamic() ? "written partitions" : "named partitions";
    return isDynamic() && this.isPartitioned ? "written partitions" : "everything";
  }
}

export function hasPartitions(layout: Layout | undefined): boolean {
  return layout !== undefined && layout.partitionColumns.length + (layout.transforms?.length ?? 0) > 0;
}

export function isInsert({ api, target }: Pick<Write, "api" | "target">): boolean {
  return target.kind === "table" && (api === "insertInto" || api === "insert");
}

/** The statement says nothing of the format or the layout, and needs the table to be there. */
export function usesTableAsItIs({ api, mode, target }: Pick<Write, "api" | "mode" | "target">): boolean {
  if (api === "writeTo") return mode !== "error" && mode !== "replace";
  return (
    isInsert({ api, target }) ||
    (api === "save" && target.kind === "table") ||
    (api === "insert" && mode !== "overwrite")
  );
}
