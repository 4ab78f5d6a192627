import { setTimeout as sleep } from "node:timers/promises";
import { parseTime } from "./bare-parse.mjs";
import { median, ms, percentile } from "./measure.mjs";
import { program, script, withTables } from "./programs.mjs";
import { openSession } from "./session.mjs";
import { keystrokes } from "./typing.mjs";

const EDITS = 300;
/** 100 words a minute. */
const KEYSTROKE_MS = 120;

export async function* editing() {
  for (const [shape, text] of [
    ["100 functions", program(100)],
    ["one script", script(100)],
  ]) {
    const session = await openSession(withTables(text), "job.py");
    if (session.diagnostics().length === 0) throw new Error("The job should have findings");
    for (let i = 0; i < 20; i++) parseTime(text);
    const [edits, parses, hovers] = [[], [], []];
    for (const keystroke of keystrokes(session.text)) {
      const next = sleep(KEYSTROKE_MS);
      edits.push(await session.edit(...keystroke));
      await next;
      if (edits.length % 10 === 0) parses.push(parseTime(text));
      if (edits.length >= EDITS && keystroke[2].length > 1) break;
    }
    await Promise.all([session.edit(0, 0, "\n"), session.settled()]);
    for (const { index } of session.text().matchAll(/(?<=\.)join\(/g)) hovers.push(await session.hover(index));
    await session.close();

    const parse = median(parses);
    const row = (work, times, atMost) => ({
      work: `${work} in 2,000 lines with 400 joins (${shape}): p95 against a full parse`,
      measured: `${ms(percentile(times, 0.95))} (median ${ms(median(times))}), ${ms(parse)}`,
      value: percentile(times, 0.95) / parse,
      atMost,
    });
    yield row("Edit to diagnostics", edits, 3);
    yield row("Hover", hovers, 0.33);
  }
}
