// Programs whose frame outlives its input. test/spark/lost-input.spark.ts runs them on Spark.

export const SOURCES = `import shutil
spark.range(6).write.parquet("/lake/in")
spark.range(6).write.saveAsTable("kept")
`;

const FOLDER = 'rows = spark.read.parquet("/lake/in")';
const TABLE = 'rows = spark.table("kept")';
const REMOVE = 'shutil.rmtree("/lake/in")';
const using = (...steps) =>
  [...steps, 'rows.write.parquet("/lake/out")', 'result = spark.read.parquet("/lake/out").count()'].join("\n");

/** Those with a severity raise, or end with none of the six rows. */
export const DELETIONS = [
  [using(FOLDER, REMOVE), "warning", "was deleted after the frame was made"],
  [using(`${FOLDER}.distinct()`, 'shutil.move("/lake/in", "/lake/old")'), "warning"],
  [using(FOLDER, 'spark.range(6).write.mode("overwrite").parquet("/lake/in")'), "warning", "was overwritten"],
  [using(TABLE, 'spark.sql("DROP TABLE kept")'), "warning", "was dropped"],
  [using(TABLE, 'spark.sql("TRUNCATE TABLE kept")'), "warning", "it has none of those rows"],
  [using(TABLE, 'spark.sql("TRUNCATE TABLE kept")', 'spark.range(6).write.insertInto("kept")'), "warning"],
  [
    using(
      'spark.range(6).write.format("delta").saveAsTable("d")',
      'rows = spark.table("d")',
      'spark.sql("TRUNCATE TABLE d")',
      'spark.range(6).write.insertInto("d")',
    ),
  ],
  [
    using(
      'spark.sql("CREATE TEMP VIEW v AS SELECT * FROM parquet.`/lake/in`")',
      'spark.range(6).write.mode("overwrite").parquet("/lake/in")',
      'rows = spark.table("v")',
    ),
  ],
  [using(FOLDER, 'rows.write.parquet("/lake/new")', REMOVE, 'shutil.move("/lake/new", "/lake/in")'), "warning"],
  [using(FOLDER, 'shutil.copytree("/lake/in", "/lake/copy")', REMOVE, 'shutil.move("/lake/copy", "/lake/in")')],
  [using(`${FOLDER}.localCheckpoint()`, REMOVE)],
  [using(`${FOLDER}.cache()`, "rows.count()", REMOVE)],
  [using(FOLDER, 'spark.range(6).write.mode("append").parquet("/lake/in")')],
  [using('spark.range(6).write.mode("overwrite").parquet("/lake/in")', FOLDER)],
  [using(FOLDER, "rows = spark.createDataFrame(rows.collect(), rows.schema)", REMOVE)],
  [
    using(
      'spark.range(6).write.option("path", "/lake/own").saveAsTable("own")',
      'rows = spark.table("own")',
      'spark.sql("DROP TABLE own")',
    ),
  ],
];

export const DATABASE = `import uuid
url = f"jdbc:derby:memory:{uuid.uuid4().hex};create=true"
spark.range(6).write.jdbc(url, "orders")
`;

const counting = (write) => `${write}\nresult = spark.read.jdbc(url, "orders").count()`;
const ORDERS = 'spark.read.jdbc(url, "orders")';
const BY_OPTIONS = 'format("jdbc").options(url=url, dbtable="orders")';

/** Those with a severity leave the table empty. */
export const OVERWRITTEN_DATABASES = [
  [counting(`${ORDERS}.distinct().write.mode("overwrite").jdbc(url, "orders")`), "warning", "empties `orders`"],
  [
    counting(`spark.read.${BY_OPTIONS}.load().write.${BY_OPTIONS}.option("truncate", True).mode("overwrite").save()`),
    "warning",
  ],
  [counting(`${ORDERS}.cache().write.jdbc(url, "orders", "overwrite")`), "warning"],
  [counting(`${ORDERS}.localCheckpoint().write.mode("overwrite").jdbc(url, "orders")`)],
  [counting(`rows = ${ORDERS}.cache()\nrows.count()\nrows.write.mode("overwrite").jdbc(url, "orders")`)],
  [counting(`${ORDERS}.write.mode("overwrite").jdbc(url, "copy")`)],
  [counting(`${ORDERS}.write.mode("overwrite").jdbc(url.replace("memory:", "memory:b"), "orders")`)],
];

export const MONTHS = `days = spark.range(6).selectExpr("id", "concat('2026-03-0', id + 2) AS day", "'2026-03' AS month")
days.write.partitionBy("month").saveAsTable("sales")
days.write.format("delta").partitionBy("month").save("/lake/sales")
days.write.saveAsTable("raw")
`;

const replacing = (filter, condition) =>
  `spark.table("raw").where("${filter}").write.format("delta").mode("overwrite").option("replaceWhere", "${condition}").save("/lake/sales")
result = spark.read.format("delta").load("/lake/sales").count()`;
const inserting = (filter) =>
  `spark.sql("INSERT OVERWRITE sales PARTITION (month = '2026-03') SELECT id, day FROM raw WHERE ${filter}")
result = spark.table("sales").count()`;

/** Those with a severity leave one day of the six. */
export const NAMED_MONTHS = [
  [replacing("day = '2026-03-05'", "month = '2026-03'"), "warning", "a whole month"],
  [inserting("day = '2026-03-05'"), "warning", "a whole month"],
  [replacing("day = '2026-03-05'", "month = '2026-03' AND day = '2026-03-05'")],
  [replacing("month = '2026-03'", "month = '2026-03'")],
  [inserting("day LIKE '2026-03%'")],
];
