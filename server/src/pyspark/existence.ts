// The ways in which code asks whether a table or a folder exists.

import type { Span } from "../base/span.ts";
import { words } from "../base/words.ts";
import type { Frame } from "../catalyst/analyzer/frame.ts";
import type { LogicalPlan } from "../catalyst/trees/logical.ts";
import type { Call } from "../python/call.ts";
import { sequenceOf } from "../python/containers.ts";
import { fresh } from "../python/unknowns.ts";
import { amended, bool, PyObject, stringOf, type Unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { folderExists, tableExists, type Test } from "../session/guards.ts";
import { listingIn } from "../session/listings.ts";
import { SessionCatalog } from "../session/session-catalog.ts";
import { keysOf } from "../tables/catalog/catalog.ts";
import { tableOf } from "../tables/estimates/scan.ts";

export function answerOf(
  { known, assume }: Test,
  { name, span }: Pick<Call, "name" | "span">,
  context: Context,
): Value {
  return known === undefined ? amended(fresh(`${name}()`, span, context, "plain"), { assume }) : bool(known);
}

export function inDatabase(database: string | undefined, name: string): string {
  return database === undefined ? name : `${database}.${name}`;
}

/** The name of one of a database's tables. To compare it with a name is to ask for that table. */
function listedName(database: string | undefined, span: Span, context: Context): Unknown {
  const holds = (item: Value): Value | undefined => {
    const name = stringOf(item);
    if (name === undefined) return undefined;
    const { assume } = tableExists(context, inDatabase(database, name));
    return answerOf({ known: undefined, assume }, { name: "tableExists", span }, context);
  };
  return amended(fresh("name", span, context, "plain"), { holds, isText: true });
}

/** An item of `listTables()`, or a row of `SHOW TABLES`. */
class ListedTable extends PyObject {
  constructor(private readonly database: string | undefined) {
    super();
  }

  override attribute(name: string, span: Span, context: Context): Value | undefined {
    return name === "name" || name === "tableName" ? listedName(this.database, span, context) : undefined;
  }

  override item(key: Value, span: Span, context: Context): Value | undefined {
    return this.attribute(key.kind === "int" ? "name" : (stringOf(key) ?? ""), span, context);
  }
}

/** `listTables(database)`, or `tableNames(database)`. */
export function listTables(database: string | undefined, { name, span }: Call, context: Context): Value {
  const sample = name === "tableNames" ? listedName(database, span, context) : new ListedTable(database);
  return sequenceOf(
    "list",
    { values: [], rest: amended(fresh("tables", span, context, "foreign"), { sample }) },
    context,
  );
}

/** What an action gives on the result of `SHOW TABLES`. Narrowed to one name, it has a row if that table exists. */
export function listingResult(frame: Frame, call: Call, context: Context): Value | undefined {
  const listing = listingIn(context, frame.plan);
  if (!listing) return emptiness(frame.plan, call, context);
  if (listing.name === undefined)
    return call.name === "collect" ? listTables(listing.database, call, context) : undefined;
  const { assume } = tableExists(context, inDatabase(listing.database, listing.name));
  const answer = amended(fresh(`${call.name}()`, call.span, context, "plain"), {
    assume: (truth) => assume(truth !== (call.name === "isEmpty")),
  });
  // Names are unique, so `count() == 1` asks the same.
  return amended(answer, { holds: (other) => (other.kind === "int" && other.value === 1 ? answer : undefined) });
}

const SHOWS_ROWS = words("count isEmpty head take first");

/** Whether a whole table has rows. One that has none is as good as missing, as no write can lose anything there. */
function emptiness(
  plan: LogicalPlan,
  { name, span }: Pick<Call, "name" | "span">,
  context: Context,
): Value | undefined {
  if (plan.kind === "alias" || plan.kind === "limit") return emptiness(plan.children[0], { name, span }, context);
  const table = plan.kind === "relation" && SHOWS_ROWS.has(name) ? tableOf(plan.source) : undefined;
  const [key] = table ? keysOf(table) : [];
  if (!key || context.service(SessionCatalog).find(key).certain) return undefined;
  const assume = context.service(SessionCatalog).watch(key);
  return amended(fresh(`${name}()`, span, context, name === "count" ? "plain" : "foreign"), {
    assume: (truth) => assume(truth !== (name === "isEmpty")),
  });
}

const ASKS_FOR_EXISTENCE = /^(?!.*(?:not|col))(?:.*exist|(?:is|has)_?(?:delta|table|dir))/i;

/**
 * The result of a function that is out of sight and is named like a test, as `fs.exists` or `table_exists` is. Its
 * arguments are taken for a folder, a table, or a database and a table.
 */
export function guessedTest(result: Unknown, name: string, call: Call, context: Context): Unknown {
  if (!ASKS_FOR_EXISTENCE.test(name)) return result;
  const texts = call.args.flatMap(({ value }) => stringOf(value) ?? []);
  const [one, other] = texts.slice(-2);
  const names = one === undefined || other === undefined ? texts : [...texts, `${one}.${other}`, `${other}.${one}`];
  const tests = [
    ...texts.map((path) => folderExists(context, path)),
    ...names.map((table) => tableExists(context, table)),
  ];
  return amended(result, { assume: (truth) => tests.forEach(({ assume }) => assume(truth)) });
}
