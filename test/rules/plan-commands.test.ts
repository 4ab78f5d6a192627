import { rows } from "./plan-cases.ts";
import { GARBLED, PARTITIONED } from "./plan-fix-cases.ts";

const run = (sql) => `spark.sql("${sql}")`;

rows(
  "invalid-partition-command",
  `${PARTITIONED}\n`,
  [
    ...GARBLED.map(
      ([before, wrong, right, after]) =>
        [run(`${before} ${wrong} ${after}`), "error", `\`${wrong}\` should be \`${right}\``] as const,
    ),
    [run("SHOW PARTITIONS s PARTITION (a = 1)"), "error", "is partitioned by `y`, not by `a`"],
    ...[
      "SHOW PARTITIONS table",
      "SHOW PARTITIONS `in`",
      "SHOW PARTITIONS of PARTITION (y = 1)",
      "SHOW PARTITIONS table.s",
      "MSCK REPAIR TABLE s SYNC PARTITIONS",
    ].map((sql) => [run(sql)] as const),
  ],
  ["4.1"],
);
