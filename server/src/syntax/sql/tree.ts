// The syntax tree of Spark SQL. Offsets count UTF-16 units of the SQL text; names may hold placeholders.

export interface Range {
  readonly start: number;
  readonly end: number;
}

export interface Word extends Range {
  readonly text: string;
}

export interface Name extends Range {
  readonly parts: readonly string[];
  /** What `IDENTIFIER(...)` holds. Such a name has no parts. */
  readonly computed?: Value;
}

export interface TypeSyntax {
  /** In lower case, as written: `long`, `varchar`. */
  readonly name: string;
  readonly sizes: readonly number[];
  /** The element of an array, the key and value of a map, or the fields of a struct. */
  readonly members: readonly ColumnDefinition[];
  readonly collation?: string | undefined;
}

export interface ColumnDefinition {
  readonly name: Word;
  readonly type: TypeSyntax;
  readonly nullable: boolean;
}

export interface Call {
  readonly kind: "call";
  /** A function in lower case, or an operator. */
  readonly name: string;
  readonly operands: readonly Value[];
  readonly distinct?: boolean;
  readonly filter?: Value | undefined;
  readonly over?: WindowSpec | undefined;
}

/** An expression. */
export type Value =
  | { readonly kind: "column"; readonly parts: readonly string[] }
  | { readonly kind: "star"; readonly qualifier: readonly string[]; readonly except: readonly Name[] }
  /** `type` is `string`, `number`, `boolean`, `null`, or the word before a string: `date`, `interval`... */
  | { readonly kind: "literal"; readonly type: string; readonly text: string }
  /** Interpolated text that the source does not give. */
  | { readonly kind: "hole"; readonly text: string }
  /** `:name`, or the nth `?`. */
  | { readonly kind: "parameter"; readonly key: string | number }
  /** `{name}`, which `spark.sql` fills from a keyword argument. */
  | { readonly kind: "field"; readonly name: string }
  | Call
  | { readonly kind: "cast"; readonly operand: Value; readonly type: TypeSyntax; readonly lenient: boolean }
  | { readonly kind: "alias"; readonly operand: Value; readonly names: readonly string[] }
  | { readonly kind: "lambda"; readonly parameters: readonly string[]; readonly body: Value }
  | {
      readonly kind: "subquery";
      readonly form: "in" | "exists" | "scalar";
      readonly values: readonly Value[];
      readonly query: Query;
    }
  | { readonly kind: "opaque"; readonly label: string };

export interface SortKey {
  readonly value: Value;
  readonly descending: boolean;
  readonly nullsFirst: boolean | undefined;
}

export interface WindowSpec {
  readonly keyword: Range;
  /** The name of a window in the `WINDOW` clause. */
  readonly base: string | undefined;
  readonly partitionBy: readonly Value[];
  readonly orderBy: readonly SortKey[];
  /** Negative bounds precede the row. */
  readonly frame: { readonly unit: "rows" | "range"; readonly from: number; readonly to: number } | undefined;
}

/** The content of a clause, with the keywords that open it. */
export interface Clause<T> {
  readonly keyword: Range;
  readonly body: T;
}

export interface TableAlias {
  readonly name: string;
  readonly columns: readonly string[] | undefined;
}

export type Relation =
  /** `isEarlier` is for `VERSION AS OF` and the like. */
  | { readonly kind: "table"; readonly name: Name; readonly isEarlier?: boolean }
  | { readonly kind: "field"; readonly name: Word }
  | { readonly kind: "function"; readonly name: Word; readonly operands: readonly Value[]; readonly lateral: boolean }
  | { readonly kind: "query"; readonly query: Query; readonly lateral: boolean }
  /** The rows that reach an operator of a pipe. */
  | { readonly kind: "piped" }
  | { readonly kind: "chain"; readonly first: Relation; readonly steps: readonly RelationStep[] };

export interface JoinStep {
  readonly kind: "join";
  readonly keyword: Range;
  readonly type: "inner" | "cross" | "left" | "right" | "full" | "semi" | "anti";
  readonly right: Relation;
  readonly condition: Value | readonly string[] | "natural" | undefined;
}

export type RelationStep =
  | JoinStep
  | { readonly kind: "pipe"; readonly query: Query }
  /** `|> SET name = value`. */
  | { readonly kind: "assign"; readonly keyword: Range; readonly name: string; readonly value: Value }
  | { readonly kind: "alias"; readonly keyword: Range; readonly alias: TableAlias }
  | {
      readonly kind: "lateralView";
      readonly keyword: Range;
      readonly outer: boolean;
      readonly generator: Value;
      readonly alias: TableAlias;
    }
  | {
      readonly kind: "sample";
      readonly keyword: Range;
      readonly amount: number;
      readonly unit: "percent" | "rows";
      readonly seed: number;
    }
  | {
      readonly kind: "unpivot";
      readonly keyword: Range;
      readonly keepsNulls: boolean;
      readonly valueColumn: string;
      readonly nameColumn: string;
      readonly columns: readonly Value[];
    }
  | {
      readonly kind: "pivot";
      readonly keyword: Range;
      readonly aggregates: readonly Value[];
      readonly column: readonly string[];
      readonly values: readonly Value[];
    }
  /** A pivot on several columns, and the like. */
  | { readonly kind: "opaque"; readonly keyword: Word };

export interface Hint {
  readonly name: Word;
  readonly operands: readonly Value[];
}

/** One item of `GROUP BY`. A plain key has one set of one value. */
export interface GroupingItem {
  readonly form: "key" | "rollup" | "cube" | "sets";
  readonly sets: readonly (readonly Value[])[];
  /** The keys before `GROUPING SETS` in `GROUP BY a, b GROUPING SETS (...)`, which only give the order. */
  readonly order?: readonly Value[];
}

export interface Select {
  readonly kind: "select";
  readonly keyword: Range;
  readonly hints: readonly Hint[];
  readonly distinct: Range | undefined;
  readonly items: readonly { readonly value: Value; readonly range: Range }[];
  readonly from: Relation | undefined;
  readonly where: Clause<Value> | undefined;
  readonly groupBy: Clause<readonly GroupingItem[] | "all"> | undefined;
  readonly having: Clause<Value> | undefined;
  readonly qualify: Clause<Value> | undefined;
  readonly windows: readonly (readonly [name: string, spec: WindowSpec])[];
}

export interface SetOperation {
  readonly keyword: Range;
  readonly operator: "union" | "intersect" | "except";
  readonly all: boolean;
  readonly right: Query;
}

export interface Organised {
  readonly kind: "organised";
  readonly body: Query;
  readonly orderBy: Clause<readonly SortKey[]> | undefined;
  readonly clusterBy: Clause<readonly Value[]> | undefined;
  readonly distributeBy: Clause<readonly Value[]> | undefined;
  readonly sortBy: Clause<readonly SortKey[]> | undefined;
  readonly limit: Clause<Value> | undefined;
  readonly offset: Clause<Value> | undefined;
}

export interface CommonTable {
  readonly name: Word;
  readonly columns: readonly string[] | undefined;
  readonly query: Query;
}

export type Query =
  | Select
  | Organised
  | { readonly kind: "values"; readonly keyword: Range; readonly rows: readonly (readonly Value[])[] }
  | { readonly kind: "relation"; readonly relation: Relation }
  | { readonly kind: "set"; readonly first: Query; readonly operations: readonly SetOperation[] }
  | {
      readonly kind: "with";
      readonly tables: readonly CommonTable[];
      readonly recursive: boolean;
      readonly body: Query;
    }
  | { readonly kind: "opaque"; readonly range: Range };

/** `PARTITION (year = 2024, month)`. */
export interface PartitionSpec extends Range {
  readonly entries: readonly { readonly name: Word; readonly value: Value | undefined }[];
}

/** One item of `PARTITIONED BY`: a column, a column with its type, or a transform such as `bucket(8, id)`. */
export interface PartitionField extends Range {
  readonly column: Word;
  readonly type?: TypeSyntax | undefined;
  readonly transform?: string | undefined;
  readonly argument?: Word | undefined;
}

export interface Buckets {
  readonly keyword: Range;
  readonly columns: readonly Word[];
  readonly sortedBy: Clause<readonly Word[]> | undefined;
  readonly count: Word;
  readonly end: number;
}

export interface TableClauses {
  using?: Word;
  /** `STORED AS` or `ROW FORMAT`. */
  serde?: Word;
  partitionBy?: Clause<readonly PartitionField[]> & { readonly end: number };
  buckets?: Buckets;
  clusterBy?: Clause<readonly Word[]>;
  location?: Word;
  readonly options: Map<string, Word>;
  /** `TBLPROPERTIES`. */
  readonly properties: Map<string, Word>;
}

export interface CreateTable {
  readonly kind: "createTable";
  readonly table: Name;
  readonly whenExists: "fail" | "ignore" | "replace";
  /** Nothing when the list is left out or not understood. */
  readonly columns: readonly ColumnDefinition[] | undefined;
  readonly clauses: TableClauses;
  readonly like: Name | undefined;
  readonly query: Query | undefined;
}

export interface Insert {
  readonly kind: "insert";
  readonly table: Name;
  readonly overwrite: boolean;
  readonly partition: PartitionSpec | undefined;
  readonly columns: readonly Word[] | "byName" | undefined;
  readonly replaceWhere: Value | undefined;
  readonly query: Query;
}

export interface PartitionCommand {
  readonly kind: "partitionCommand";
  readonly action: "repair" | "show" | "add" | "drop";
  readonly table: Name;
  readonly partitions: readonly PartitionSpec[];
}

/** A session variable that is declared or set. Without `value`, what it gets is not known. */
export interface Assignment {
  readonly name: Name;
  readonly type: TypeSyntax | undefined;
  readonly value: Value | undefined;
}

/** A `WHEN` of a `MERGE`. Only the condition of one for matched rows is kept. */
export interface MergeClause<Condition = Value> {
  readonly rows: "matched" | "not matched" | "not matched by source";
  readonly condition?: Condition | undefined;
}

/** What picks the rows of a `MERGE`, an `UPDATE` or a `DELETE`. */
export interface RowSearch {
  readonly verb: "MERGE" | "UPDATE" | "DELETE";
  readonly alias: string | undefined;
  readonly condition: Value | undefined;
  readonly conditionStart?: number;
  readonly clauses: readonly MergeClause[];
}

export type Command =
  /** A streaming table, a materialized view or a view of a pipeline. */
  | { readonly kind: "dataset"; readonly command: Command }
  | { readonly kind: "widget"; readonly name: string; readonly fallback: string | undefined }
  | CreateTable
  | Insert
  | PartitionCommand
  | { readonly kind: "query"; readonly query: Query }
  | { readonly kind: "explain"; readonly query: Query }
  | {
      readonly kind: "insertDirectory";
      readonly path: Word | undefined;
      readonly clauses: TableClauses;
      readonly query: Query;
    }
  | {
      readonly kind: "createView";
      readonly table: Name;
      readonly temporary: "session" | "global" | undefined;
      readonly ifNotExists: boolean;
      readonly columns: readonly string[] | undefined;
      readonly query: Query;
    }
  /** `CREATE TEMPORARY VIEW ... USING format`. */
  | {
      readonly kind: "createSourceView";
      readonly table: Name;
      readonly temporary: "session" | "global" | undefined;
      readonly columns: readonly ColumnDefinition[] | undefined;
      readonly clauses: TableClauses;
    }
  | { readonly kind: "alterView"; readonly table: Name; readonly query: Query }
  | { readonly kind: "createDatabase"; readonly name: Name; readonly location: Word | undefined }
  | { readonly kind: "dropDatabase"; readonly name: Name }
  | { readonly kind: "drop"; readonly table: Name }
  | { readonly kind: "rename"; readonly table: Name; readonly to: Name }
  | { readonly kind: "use"; readonly name: Name; readonly catalog: boolean }
  | { readonly kind: "set"; readonly key: Word; readonly value: Word }
  | { readonly kind: "assign"; readonly variables: readonly Assignment[] }
  | { readonly kind: "reset"; readonly key: Word | undefined }
  | { readonly kind: "analyze" | "convertToDelta"; readonly table: Name }
  | { readonly kind: "cache"; readonly table: Name; readonly query: Query | undefined }
  | { readonly kind: "uncache"; readonly table: Name | undefined }
  /** `OPTIMIZE ... ZORDER BY` and `ALTER TABLE ... CLUSTER BY`. */
  | {
      readonly kind: "cluster";
      readonly table: Name;
      readonly method: "zorder" | "liquid";
      readonly columns: Clause<readonly Word[]>;
    }
  /** A change that is not followed in detail. `source` is what a `MERGE` reads. */
  | {
      readonly kind: "change";
      readonly deltaTable?: Name;
      readonly table: Name;
      readonly changes: "rows" | "columns" | "partition fields" | "everything";
      /** `TRUNCATE`, of the whole table. */
      readonly empties?: boolean;
      /** That of `SET LOCATION`. */
      readonly location?: Word;
      readonly source?: Query | undefined;
      readonly search?: RowSearch;
    }
  /** A statement whose verb is unknown, or that runs others. */
  | { readonly kind: "anything" }
  /** Changes no table and no setting, as `SHOW` and `GRANT`. `describes` is a table that must exist. `lists` is for `SHOW TABLES`. */
  | {
      readonly kind: "inert";
      readonly describes?: Name;
      /** It is a statement that only a Delta table takes. */
      readonly deltaTable?: Name;
      readonly lists?: { readonly database: Name | undefined; readonly pattern: string | undefined };
    }
  | { readonly kind: "misspelt"; readonly word: Word; readonly intended: string }
  /** `tables` are the names that it may have changed. */
  | { readonly kind: "unknown"; readonly tables: readonly Name[] };

export interface Statement extends Range {
  /** The words that open it, such as `INSERT OVERWRITE`. */
  readonly keyword: Range;
  readonly command: Command;
  /** False when some part was skipped. */
  readonly understood: boolean;
  readonly limit: "nesting" | "sqlLength" | undefined;
}
