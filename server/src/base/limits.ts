/** Every bound on the work that one input can cause. `docs/limits.md` says what happens past each. */
export const LIMITS = {
  /** Bytes of one Python or SQL file. */
  fileBytes: 2_000_000,
  /** Bytes of one `.ipynb` file, whose stored outputs are never parsed as code. */
  notebookBytes: 30_000_000,
  /** Levels of brackets, blocks, subqueries or column expressions inside one another. */
  nesting: 200,
  /** Python calls in progress at once. */
  callDepth: 32,
  /** Iterations of one loop or comprehension that are followed one by one. */
  loopIterations: 1_000,
  /** Statements and calls interpreted for one loop, with the loops inside it. */
  loopSteps: 100_000,
  /** The same, for a loop over a `range` and for one that has touched no frame. */
  plainLoopSteps: 5_000,
  /** The same, for a loop over a `range` that has touched no frame, such as a solver's. */
  numericLoopSteps: 600,
  /** Passes that a loop gets even past `loopSteps`, which keeps the short loops inside a long one exact. */
  shortLoop: 3,
  /** Further passes, of a loop whose count is unknown, to find all the values that it makes unknown. */
  widenings: 4,
  /** Statements and calls interpreted for one file. */
  steps: 500_000,
  /** Values that one string or list is known to be one of. */
  choices: 16,
  /** Operators in one logical plan. */
  planNodes: 5_000,
  /** Operators between the root of a logical plan and its deepest leaf. */
  planDepth: 600,
  /** Columns of one frame. */
  planColumns: 30_000,
  /** Values in one Expand, which has a row for each grouping set or each DISTINCT aggregate. */
  expandValues: 2_000_000,
  /** Nodes of one column expression or type, with its shared parts and the columns that it is computed from written out. */
  expressionNodes: 20_000,
  /** Operators of the queries that are planned for one line that runs many times. */
  plannedForLine: 5_000,
  /** Operators of the queries of one job that advice rests on. */
  plannedForAdvice: 10_000,
  /** Characters of all the plans that are printed for one file. */
  planText: 20_000_000,
  /** Characters of a string, or items of a container, computed from constants. */
  constantLength: 1_000_000,
  /** Values in one YAML, JSON, TOML or INI file that the code loads. */
  configValues: 50_000,
  /** Characters of one SQL statement. */
  sqlLength: 1_000_000,
  /** Parquet footers read for one dataset. */
  parquetFooters: 16,
  /** Bytes of one Parquet footer. */
  parquetFooterBytes: 16_000_000,
  /** Directory entries listed for one dataset. */
  datasetEntries: 10_000,
  /** Jobs in a row, each reading what the last one wrote, that run in order. Those beyond are run as a cycle is. */
  jobChain: 100,
  /** Rounds in which a cycle of jobs may settle. Each carries schemas and sizes one job further. */
  catalogRounds: 12,

  // Nothing is said past these.
  /** Steps of one run in modules that act when they are imported. Each of a thousand jobs may import them all. */
  importSteps: 1_000,
  /** Steps of one run in functions on frames that are handed to code out of sight, as a pipeline's nodes are. */
  callbackSteps: 2_000,
  /** Containers and objects, one inside another, that two branches leave different and that are merged. */
  mergeDepth: 4,
  /** Values of one such container. */
  mergeWidth: 10_000,
  /** Characters that a pattern which may backtrack is run on. The time grows as this to the power of its repeats. */
  regexText: 64,
  /** Repeats in such a pattern. */
  regexRepeats: 3,
  /** Templates that include one another. */
  includeDepth: 4,
  /** References that are followed in one OmegaConf config. */
  configReferences: 2_000,
  /** Statements of unknown SQL in one run that may yet prove to be queries. */
  unseenStatements: 100,
  /** Tables and views under a view, directly or not, whose changes it follows. */
  viewInputs: 100,
  /** Tables with one ending among which a read looks for its writer. */
  namesakes: 200,
  /** Sizes that a table in a cycle of jobs may get before it is taken to grow for ever. */
  sizeChanges: 3,
  /** Queries that a rule plans for one line. A helper's step may be in hundreds. */
  plannedForRule: 3,
  /** Constraints of one operator. Aliases multiply them exponentially, in Spark too. */
  constraints: 200,
  /** Commands followed in one shell script. */
  shellSteps: 20_000,
  /** Values of one launcher's YAML or JSON. Aliases can make a small file stand for any number. */
  launcherValues: 200_000,
} as const;

export type LimitName = keyof typeof LIMITS;
