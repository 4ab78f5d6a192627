import type { Span, TextEdit } from "../../base/span.ts";
import type { Platform } from "../../catalyst/platforms.ts";
import type { SparkVersion } from "../../catalyst/versions.ts";
import type { Inspection } from "../../inspect/inspection.ts";
import type { SavedJob } from "../../inspect/measurements.ts";
import type { Sign } from "../../session/signs.ts";

/** `error`: Spark will raise. `warning`: proven waste, or a silent loss of data. `info` and `hint`: advice. */
export type Severity = "error" | "warning" | "info" | "hint";

export interface Fix {
  readonly title: string;
  /**
   * The best that it can be: verification lowers it wherever there is doubt. `safe` keeps every row where it is,
   * `unsafe` may not, and `manual` needs a person's judgement, so only the editor offers it.
   */
  readonly kind: "safe" | "unsafe" | "manual";
  /** What will change, for the title of a fix that is not safe: "stores `id` as bigint". Else verification says it. */
  readonly effect?: string | undefined;
  /** It helps to find the cause, and leaves the finding. */
  readonly onlyInvestigates?: boolean;
  /** The qualified name of a table that it makes up, which no other fix may take. */
  readonly newTable?: string | undefined;
  /** They do not overlap, and may be in any file. */
  readonly edits: readonly TextEdit[];
}

export interface Related {
  readonly span: Span;
  readonly message: string;
}

export interface Finding {
  readonly span: Span;
  /** Plain text: what Spark will do, why, and what to change. Names go in backticks. */
  readonly message: string;
  /** When it differs from the rule's. */
  readonly severity?: Severity;
  readonly related?: readonly Related[];
  /** Findings with one cause are shown as one. A finding with none has the `spanKey` of its place, and always stays. */
  readonly cause?: string;
  /** It is dropped if any job of the workspace shows one of these. */
  readonly unless?: readonly Sign[];
  /** Inside a helper, the calls that make the finding true: the `calls` of its `Origin`. */
  readonly calls?: readonly Span[];
  /** Built only when asked for, best first. The analysis plans again to verify each. */
  readonly fixes?: () => readonly Fix[];
}

/** What a rule sees of one file's run. */
export interface RuleContext extends Inspection {
  readonly platform: Platform;
  /** What a saved run of Spark measured of this job. */
  readonly measured?: SavedJob;
  /** The text that spans in this file refer to, for building fixes. */
  source(file: string): string | undefined;
  /** Whether any file of the workspace, or config, names this table. Takes a qualified name. For fixes only. */
  isTableNameTaken(name: string): boolean;
}

export interface RuleDocs {
  /** One sentence: what the rule finds. */
  readonly what: string;
  /** Markdown: what Spark does, and why that matters. */
  readonly why: string;
  /** Python on which the rule fires. It may use `spark`, `F` and `Window` without defining them. */
  readonly wrong: string;
  /** The same job, on which no rule gives an error or a warning, and this one is silent. */
  readonly right: string;
  /** Markdown: when to ignore it. */
  readonly ignore: string;
  /** The rule fires on `wrong` only with a saved run of it. */
  readonly needsRun?: boolean;
  /** The version that the examples are for, if they do not hold on all. */
  readonly version?: SparkVersion;
}

export interface Rule {
  readonly name: string;
  readonly severity: Severity;
  readonly docs: RuleDocs;
  check?(context: RuleContext): Iterable<Finding>;
  /** For a finding that needs every job at once. A summary is plain data, cached while its job is unchanged. */
  readonly acrossJobs?: {
    summarise(context: RuleContext): unknown;
    check(summaries: readonly unknown[]): Iterable<Finding>;
  };
}
