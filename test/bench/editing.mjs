import { setTimeout as sleep } from "node:timers/promises";
import { parseTime } from "./bare-parse.mjs";
import { count, filesIn, median, ms, percentile, sourcesWith } from "./measure.mjs";
import { program, script, withTables } from "./programs.mjs";
import { openSession } from "./session.mjs";
import { keystrokes, newStatements } from "./typing.mjs";

const EDITS = 120;
/** 100 words a minute. */
const KEYSTROKE_MS = 120;

export async function* editing(folders) {
  for (const [shape, text, atMost] of [
    ["100 functions", program(100), 3],
    ["one script", script(100), 10],
  ]) {
    const session = await openSession(withTables(text), "job.py");
    if (session.diagnostics().length === 0) throw new Error("The job should have findings");
    const { edits, parse } = await type(session, keystrokes);
    const hovers = [];
    await Promise.all([session.edit(0, 0, "\n"), session.settled()]);
    for (const { index } of session.text().matchAll(/(?<=\.)join\(/g)) hovers.push(await session.hover(index));
    await session.close();
    yield row(`Edit to the final diagnostics in 2,000 lines with 400 joins (${shape})`, edits, parse, atMost);
    yield row(`Hover there`, hovers, parse, 0.33);
  }

  const largest = folders
    .map((folder) => filesIn(folder))
    .flatMap((files) =>
      sourcesWith(/pyspark/, files)
        .slice(-1)
        .map(([name, text]) => ({ files, name, text })),
    );
  for (const { files, name, text } of largest.sort((a, b) => a.text.length - b.text.length).slice(-1)) {
    const session = await openSession({ ...files, [name]: text }, name);
    const { edits, parse } = await type(session, newStatements);
    await session.close();
    yield row(`Edit to the final diagnostics in ${name} (${count(text.split("\n").length)} lines)`, edits, parse, 10);
  }
}

/** Stops after a closing bracket, so that the code is whole. */
async function type(session, keys) {
  const text = session.text();
  for (let i = 0; i < 20; i++) parseTime(text);
  const [edits, parses] = [[], []];
  for (const keystroke of keys(session.text)) {
    const next = sleep(KEYSTROKE_MS);
    edits.push(await session.edit(...keystroke));
    await next;
    if (edits.length % 10 === 0) parses.push(parseTime(text));
    if (edits.length >= EDITS && keystroke[2].endsWith(")")) break;
  }
  return { edits, parse: median(parses) };
}

function row(work, times, parse, atMost) {
  return {
    work: `${work}: p95 against a full parse`,
    measured: `${ms(percentile(times, 0.95))} (median ${ms(median(times))}), ${ms(parse)}`,
    value: percentile(times, 0.95) / parse,
    atMost,
  };
}
