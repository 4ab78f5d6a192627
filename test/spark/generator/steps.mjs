// The steps of a pipeline. Each takes a frame (`py`, `sql`, `columns`) and gives the next, or nothing if it does not fit.
// A step with no `sql` has no SQL form. `fresh()` gives an unused name, and `other` is a second frame.
import { aggregate, col, condition, isNumber, KEYS, keysOf, names, quote, value, windowed } from "./expressions.mjs";

const COUNTS = [1, 4, 8, 8, 16, 200, 300];
const SQL_TYPES = {
  inner: "JOIN",
  left: "LEFT JOIN",
  right: "RIGHT JOIN",
  full: "FULL JOIN",
  left_semi: "LEFT SEMI JOIN",
  left_anti: "LEFT ANTI JOIN",
};

const from = ({ sql }) => (/^SELECT \* FROM \w+$/.test(sql) ? sql.slice("SELECT * FROM ".length) : `(${sql})`);

function step(frame, py, sql, columns = frame.columns) {
  return {
    py: `${frame.py}.${py}`,
    sql: sql && `SELECT ${sql[0]} FROM ${from(frame)}${sql[1] ? ` ${sql[1]}` : ""}`,
    columns,
  };
}

function adding(frame, name, { py, sql, type }) {
  return step(frame, `withColumn("${name}", ${py})`, sql && [`*, ${sql} AS ${name}`], [
    ...frame.columns,
    { name, type },
  ]);
}

const selecting = (frame, columns) => step(frame, `select(${quote(columns)})`, [names(columns)], columns);
const sharedBy = (a, b) => a.columns.filter(({ name }) => b.columns.some((column) => column.name === name));

function grouped(frame, random, fresh, method) {
  const keys = method === "groupBy" && random.chance(0.08) ? [] : keysOf(random, frame.columns);
  const items = Array.from({ length: 1 + random.below(2) }, () => ({
    ...aggregate(random, frame.columns),
    name: fresh(),
  }));
  const list = [...keys.map(({ name }) => name), ...items.map(({ sql, name }) => `${sql} AS ${name}`)].join(", ");
  const clause =
    keys.length === 0 ? "" : `GROUP BY ${method === "groupBy" ? names(keys) : `${method}(${names(keys)})`}`;
  return step(
    frame,
    `${method}(${quote(keys)}).agg(${items.map(({ py, name }) => `${py}.alias("${name}")`).join(", ")})`,
    [list, clause],
    [...keys, ...items],
  );
}

function join(frame, random, fresh, other) {
  const shared = sharedBy(frame, other);
  if (shared.length === 0) return undefined;
  const keys = keysOf(random, shared);
  const how = random.weighted({ inner: 10, left: 5, right: 2, full: 2, left_semi: 2, left_anti: 1 });
  const hint = random.weighted({ "": 14, broadcast: 3, shuffle_hash: 2, merge: 1, shuffle_replicate_nl: 0.4 });
  const [hintsLeft, style] = [
    random.chance(0.2),
    random.weighted({ using: 12, on: 5, nullSafe: 1, extra: 1, unequal: 0.7 }),
  ];
  const own = other.columns.filter((column) => !shared.some(({ name }) => name === column.name));
  const renamed = keys.map(({ name }) => ({
    from: name,
    name: style === "using" ? name : fresh(),
    type: other.columns.find((column) => column.name === name).type,
  }));
  const list = (alias) =>
    [...renamed.map(alias), ...own.map((column) => alias({ ...column, from: column.name }))].join(", ");
  const right = step(
    other,
    `select(${list(({ from: source, name }) => (source === name ? `"${name}"` : `F.col("${source}").alias("${name}")`))})`,
    [list(({ from: source, name }) => (source === name ? name : `${source} AS ${name}`))],
  );
  const tests = renamed.map((key, i) => {
    if (style === "nullSafe") return [`F.col("${key.from}").eqNullSafe(${col(key)})`, `${key.from} <=> ${key.name}`];
    const operator = style === "unequal" || (style === "extra" && i > 0) ? ">" : "==";
    return [`(F.col("${key.from}") ${operator} ${col(key)})`, `${key.from} ${operator} ${key.name}`];
  });
  const [on, clause] =
    style === "using"
      ? [`[${quote(keys)}]`, `USING (${names(keys)})`]
      : [tests.map(([py]) => py).join(" & "), `ON ${tests.map(([, sql]) => sql).join(" AND ")}`];
  const hinted = (side, wanted) => side.py + (hint && wanted ? `.hint("${hint}")` : "");
  const left =
    style === "using" ? [...keys, ...frame.columns.filter((column) => !keys.includes(column))] : frame.columns;
  // A key that the sides give different types may come out as either, so no later step does arithmetic on it.
  const typed = left.map((column) =>
    renamed.some(({ name, type }) => name === column.name && type === "string")
      ? { ...column, type: "string" }
      : column,
  );
  return {
    py: `${hinted(frame, hintsLeft)}.join(${hinted(right, !hintsLeft)}, ${on}, "${how}")`,
    sql: `SELECT ${hint ? `/*+ ${hint.toUpperCase()}(${hintsLeft ? "l" : "r"}) */ ` : ""}* FROM ${from(frame)} l ${SQL_TYPES[how]} ${from(right)} r ${clause}`,
    columns: how.startsWith("left_") ? typed : [...typed, ...(style === "using" ? [] : renamed), ...own],
  };
}

function setOperation(frame, random, other, method, keyword) {
  const shared = sharedBy(frame, other).filter((column) =>
    other.columns.some((theirs) => theirs.name === column.name && isNumber(theirs) === isNumber(column)),
  );
  if (shared.length === 0) return undefined;
  const columns = random.some(shared, 3);
  const [left, right] = [selecting(frame, columns), selecting(other, columns)];
  return { py: `${left.py}.${method}(${right.py})`, sql: `(${left.sql}) ${keyword} (${right.sql})`, columns };
}

function subquery(frame, random, fresh, other) {
  const [key] = keysOf(random, sharedBy(frame, other), 1);
  if (!key) return undefined;
  const [outer, inner, not] = [fresh(), fresh(), random.chance(0.25) ? "NOT " : ""];
  const [source, tie] = [`FROM ${from(other)} ${inner}`, `WHERE ${inner}.${key.name} = ${outer}.${key.name}`];
  const test = random.pick([
    `${key.name} ${not}IN (SELECT ${key.name} ${source})`,
    `${not}EXISTS (SELECT 1 ${source} ${tie})`,
    `${key.name} > (SELECT min(${key.name}) ${source})`,
    `${key.name} = (SELECT max(${random.pick(other.columns.filter((column) => isNumber(column) === isNumber(key)))?.name ?? key.name}) ${source} ${tie})`,
  ]);
  return { sql: `SELECT * FROM ${from(frame)} ${outer} WHERE ${test}`, columns: frame.columns };
}

/** By name: how often it is picked, and the step. */
export const STEPS = {
  filter: [
    12,
    (frame, random) =>
      (({ py, sql }) => step(frame, `filter(${py})`, ["*", `WHERE ${sql}`]))(condition(random, frame.columns)),
  ],
  select: [
    6,
    (frame, random) =>
      selecting(
        frame,
        frame.columns.filter(({ name }, i) => i === 0 || random.chance(KEYS.includes(name) ? 0.85 : 0.5)),
      ),
  ],
  withColumn: [6, (frame, random, fresh) => adding(frame, fresh(), value(random, frame.columns))],
  replaceColumn: [
    2,
    (frame, random) => {
      const [key] = keysOf(random, frame.columns, 1);
      const { py, sql, type } = value(random, [key]);
      const list = frame.columns.map((column) => (column === key ? `${sql} AS ${key.name}` : column.name)).join(", ");
      return step(
        frame,
        `withColumn("${key.name}", ${py})`,
        [list],
        frame.columns.map((column) => (column === key ? { name: key.name, type } : column)),
      );
    },
  ],
  nested: [
    1,
    (frame, random, fresh) => {
      const [[key], name] = [keysOf(random, frame.columns, 1), fresh()];
      const packed = adding(frame, name, { py: `F.struct("${key.name}")`, sql: `struct(${key.name})` });
      const others = frame.columns.filter((column) => column !== key);
      return step(
        packed,
        `select(${[`"${name}.${key.name.toUpperCase()}"`, ...others.map(col)].join(", ")})`,
        [names([{ name: `${name}.${key.name.toUpperCase()}` }, ...others])],
        [key, ...others],
      );
    },
  ],
  groupBy: [8, (frame, random, fresh) => grouped(frame, random, fresh, "groupBy")],
  rollup: [1, (frame, random, fresh) => grouped(frame, random, fresh, random.pick(["rollup", "cube"]))],
  pivot: [
    0.7,
    (frame, random, fresh) => {
      const [key, by] = [keysOf(random, frame.columns, 1)[0], random.pick(frame.columns)];
      const [name, { py, type }] = [fresh(), aggregate(random, frame.columns)];
      if (key === by || by.type === "string" || by.type === "double") return undefined;
      return step(
        frame,
        `groupBy("${key.name}").pivot("${by.name}", [1, 2]).agg(${py}).toDF("${key.name}", "${name}a", "${name}b")`,
        undefined,
        [key, { name: `${name}a`, type }, { name: `${name}b`, type }],
      );
    },
  ],
  distinct: [3, (frame) => step(frame, "distinct()", ["DISTINCT *"])],
  dropDuplicates: [2, (frame, random) => step(frame, `dropDuplicates([${quote(keysOf(random, frame.columns))}])`)],
  window: [
    6,
    (frame, random, fresh) => {
      const [name, call] = [fresh(), windowed(random, frame.columns)];
      const added = adding(frame, name, call);
      return call.ranks && random.chance(0.4)
        ? step(added, `filter(F.col("${name}") <= 3)`, ["*", `WHERE ${name} <= 3`])
        : added;
    },
  ],
  orderBy: [
    3,
    (frame, random) =>
      ((keys) => step(frame, `orderBy(${quote(keys)})`, ["*", `ORDER BY ${names(keys)}`]))(
        keysOf(random, frame.columns),
      ),
  ],
  sortWithin: [
    1.5,
    (frame, random) =>
      ((keys) => step(frame, `sortWithinPartitions(${quote(keys)})`, ["*", `SORT BY ${names(keys)}`]))(
        keysOf(random, frame.columns),
      ),
  ],
  limit: [
    2.5,
    (frame, random) =>
      ((count) => step(frame, `limit(${count})`, ["*", `LIMIT ${count}`]))(random.pick([1, 10, 100, 5000])),
  ],
  repartition: [
    6,
    (frame, random) => {
      const [count, keys] = [
        random.chance(0.7) && random.pick(COUNTS),
        random.chance(0.7) ? keysOf(random, frame.columns) : [],
      ];
      if (!count && keys.length === 0) return undefined;
      const list = (text) => [count, text].filter(Boolean).join(", ");
      const byRange = keys.length > 0 && random.chance(0.2);
      return step(frame, `repartition${byRange ? "ByRange" : ""}(${list(quote(keys))})`, [
        `/*+ REPARTITION${byRange ? "_BY_RANGE" : ""}(${list(names(keys))}) */ *`,
      ]);
    },
  ],
  coalesce: [
    2,
    (frame, random) =>
      ((count) => step(frame, `coalesce(${count})`, [`/*+ COALESCE(${count}) */ *`]))(random.pick(COUNTS)),
  ],
  rebalance: [
    1,
    (frame, random) => {
      const keys = random.chance(0.5) ? keysOf(random, frame.columns) : [];
      return step(frame, `hint(${quote([{ name: "rebalance" }, ...keys])})`, [
        `/*+ REBALANCE${keys.length > 0 ? `(${names(keys)})` : ""} */ *`,
      ]);
    },
  ],
  explode: [
    1.5,
    (frame, random, fresh) => {
      const [column, name] = [random.pick(frame.columns), fresh()];
      const generator = {
        py: `F.explode(F.array("${column.name}", "${column.name}"))`,
        sql: `explode(array(${column.name}, ${column.name}))`,
        type: column.type,
      };
      const added = adding(frame, name, generator);
      return random.chance(0.5)
        ? added
        : { ...added, sql: step(frame, "", ["*", `LATERAL VIEW ${generator.sql} ${name}v AS ${name}`]).sql };
    },
  ],
  udf: [
    2,
    (frame, random, fresh) => {
      const call = `${random.pick(["plain", "plain", "vectorized"])}("${random.pick(frame.columns).name}")`;
      return random.chance(0.3)
        ? step(frame, `filter(${call} > 0)`)
        : adding(frame, fresh(), { py: call, type: "bigint" });
    },
  ],
  random: [
    1,
    (frame, random, fresh) =>
      adding(
        frame,
        fresh(),
        random.pick([
          { py: "F.rand(1)", sql: "rand(1)", type: "double" },
          { py: "F.monotonically_increasing_id()", sql: "monotonically_increasing_id()", type: "bigint" },
        ]),
      ),
  ],
  pandas: [
    1,
    (frame, random) => {
      const call = `(identity, "${frame.columns.map(({ name, type }) => `${name} ${type}`).join(", ")}")`;
      return step(
        frame,
        random.chance(0.6)
          ? `groupBy(${quote(keysOf(random, frame.columns))}).applyInPandas${call}`
          : `mapInPandas${call}`,
      );
    },
  ],
  selfJoin: [
    1.5,
    (frame, random, fresh) => {
      const [[key], extra, name] = [keysOf(random, frame.columns, 1), random.pick(frame.columns), fresh()];
      const [test, how] = [`l.${key.name} = r.${key.name}`, random.pick(["inner", "left"])];
      const joined = `f.alias("l").join(f.alias("r"), F.expr("${test}"), "${how}")`;
      return {
        py: `${frame.py}.transform(lambda f: ${joined}).select("l.*", F.col("r.${extra.name}").alias("${name}"))`,
        sql: `SELECT l.*, r.${extra.name} AS ${name} FROM ${from(frame)} l ${SQL_TYPES[how]} ${from(frame)} r ON ${test}`,
        columns: [...frame.columns, { name, type: extra.type }],
      };
    },
  ],
  sample: [0.5, (frame) => step(frame, "sample(0.5, 7)")],
  cache: [1.5, (frame) => step(frame, "cache()")],
};

/** Steps that take a second frame. */
export const BINARY_STEPS = {
  join: [22, join],
  crossJoin: [
    0.5,
    (frame, _random, _fresh, other) => {
      const own = other.columns.filter((column) => !frame.columns.some(({ name }) => name === column.name));
      const right = own.length > 0 && selecting(other, own);
      return right
        ? {
            py: `${frame.py}.crossJoin(${right.py})`,
            sql: `SELECT * FROM ${from(frame)} l CROSS JOIN ${from(right)} r`,
            columns: [...frame.columns, ...own],
          }
        : undefined;
    },
  ],
  union: [
    4,
    (frame, random, _fresh, other) =>
      setOperation(
        frame,
        random,
        other,
        random.pick(["union", "unionByName"]),
        random.pick(["UNION ALL", "UNION ALL", "UNION"]),
      ),
  ],
  setOperation: [
    1.5,
    (frame, random, _fresh, other) =>
      setOperation(
        frame,
        random,
        other,
        ...random.pick([
          ["intersect", "INTERSECT"],
          ["subtract", "EXCEPT"],
          ["exceptAll", "EXCEPT ALL"],
          ["intersectAll", "INTERSECT ALL"],
        ]),
      ),
  ],
  subquery: [4, subquery],
};
