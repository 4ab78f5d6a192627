// Random expressions over a list of columns, each as Python (`py`) and as SQL (`sql`).

export const KEYS = ["acct", "shop", "tag"];
export const quote = (columns) => columns.map(({ name }) => `"${name}"`).join(", ");
export const names = (columns) => columns.map(({ name }) => name).join(", ");
export const col = ({ name }) => `F.col("${name}")`;
export const isNumber = ({ type }) => type !== "string";

/** Mostly the columns that tables share and are bucketed by. */
export function keysOf(random, columns, most = 2) {
  const shared = columns.filter(({ name }) => KEYS.includes(name));
  return random.some(shared.length > 0 && random.chance(0.85) ? shared : columns, most);
}

export function condition(random, columns, depth = 0) {
  if (depth < 2 && random.chance(0.25)) {
    const [a, b] = [condition(random, columns, depth + 1), condition(random, columns, depth + 1)];
    const [py, sql] = random.pick([
      ["&", "AND"],
      ["&", "AND"],
      ["|", "OR"],
    ]);
    return { py: `(${a.py}) ${py} (${b.py})`, sql: `(${a.sql} ${sql} ${b.sql})` };
  }
  const column = random.pick(columns);
  const constant = () => (isNumber(column) ? String(1 + random.below(900)) : `'${random.pick(["a", "bc", "7"])}'`);
  const [py, sql, a, b] = [col(column), column.name, constant(), constant()];
  const operator = random.pick(["==", "==", ">", "<=", "!="]);
  return {
    compare: { py: `${py} ${operator} ${a}`, sql: `${sql} ${operator} ${a}` },
    list: { py: `${py}.isin(${a}, ${b})`, sql: `${sql} IN (${a}, ${b})` },
    present: { py: `${py}.isNotNull()`, sql: `${sql} IS NOT NULL` },
    absent: { py: `${py}.isNull()`, sql: `${sql} IS NULL` },
    between: { py: `${py}.between(${a}, ${b})`, sql: `${sql} BETWEEN ${a} AND ${b}` },
    computed: isNumber(column)
      ? { py: `${py} % 4 == 1`, sql: `${sql} % 4 = 1` }
      : { py: `F.upper(${py}) == ${a}`, sql: `upper(${sql}) = ${a}` },
  }[random.weighted({ compare: 10, list: 2, present: 1, absent: 1, between: 1, computed: 2 })];
}

export function value(random, columns) {
  const column = random.pick(columns);
  const [py, sql, { type }] = [col(column), column.name, column];
  const test = condition(random, columns, 2);
  const always = [
    { py, sql, type },
    { py: "F.lit(3)", sql: "3", type: "int" },
    { py: `F.when(${test.py}, 1).otherwise(0)`, sql: `CASE WHEN ${test.sql} THEN 1 ELSE 0 END`, type: "int" },
    { py: `${py}.cast("string")`, sql: `CAST(${sql} AS STRING)`, type: "string" },
  ];
  const numeric = [
    { py: `${py} * 2`, sql: `${sql} * 2`, type },
    { py: `${py} + 1`, sql: `${sql} + 1`, type },
    { py: `${py} / 2`, sql: `${sql} / 2`, type: "double" },
    { py: `${py}.cast("long")`, sql: `CAST(${sql} AS BIGINT)`, type: "bigint" },
    { py: `F.coalesce(${py}, F.lit(0))`, sql: `coalesce(${sql}, 0)`, type },
  ];
  return random.pick([
    ...always,
    ...(isNumber(column) ? numeric : [{ py: `F.upper(${py})`, sql: `upper(${sql})`, type }]),
  ]);
}

export function aggregate(random, columns) {
  const column = random.pick(columns);
  const { name, type } = column;
  const plain = (fn, result) => ({ py: `F.${fn}("${name}")`, sql: `${fn}(${name})`, type: result });
  const distinct = { py: `F.countDistinct("${name}")`, sql: `count(DISTINCT ${name})`, type: "bigint" };
  const collected = { py: `F.size(F.collect_list("${name}"))`, sql: `size(collect_list(${name}))`, type: "int" };
  const numeric = isNumber(column) ? [plain("sum", type === "double" ? type : "bigint"), plain("avg", "double")] : [];
  const rows = { py: 'F.count("*")', sql: "count(*)", type: "bigint" };
  return random.pick([
    plain("max", type),
    plain("min", type),
    plain("first", type),
    plain("count", "bigint"),
    rows,
    distinct,
    distinct,
    collected,
    ...numeric,
    ...numeric,
  ]);
}

export function windowed(random, columns) {
  const keys = random.chance(0.9) ? keysOf(random, columns) : [];
  const [by, column, descending] = [random.pick(columns), random.pick(columns), random.chance(0.3)];
  const ranking = (fn) => ({ py: `F.${fn}()`, sql: `${fn}()`, type: "int", ranks: true });
  const ofColumn = (fn) => ({
    py: `F.${fn}("${column.name}")`,
    sql: `${fn}(${column.name})`,
    type: column.type,
    unordered: fn === "max",
  });
  const fn = random.pick([
    ranking("rank"),
    ranking("row_number"),
    ranking("row_number"),
    ofColumn("lag"),
    ofColumn("max"),
  ]);
  const order = fn.unordered
    ? { py: "", sql: "" }
    : {
        py: `.orderBy(${col(by)}${descending ? ".desc()" : ""})`,
        sql: ` ORDER BY ${by.name}${descending ? " DESC" : ""}`,
      };
  const partition = keys.length > 0 ? `PARTITION BY ${names(keys)}` : "";
  return {
    ...fn,
    py: `${fn.py}.over(Window.partitionBy(${quote(keys)})${order.py})`,
    sql: `${fn.sql} OVER (${partition}${order.sql})`,
  };
}
