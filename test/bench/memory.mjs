import { checkCost, megabytes, ms, workspace } from "./measure.mjs";
import { functions, teams, withTables } from "./programs.mjs";
import { openSession } from "./session.mjs";
import { keystrokes } from "./typing.mjs";

const EDITS = 5_000;
/** By then the caches, which are bounded, hold what they will. */
const WARM_AFTER = 1_000;

export async function* memory() {
  const files = teams(500_000);
  const peak = (work, bytes, measured) => ({ work, measured, value: bytes / 1e6, unit: " MB", atMost: 500 });
  const { bytes, time } = checkCost(workspace(files));
  yield peak("`check` on 500,000 lines: peak memory", bytes, `in ${ms(time)}`);

  const large = await openSession(files, "team_0/job_0.py");
  const indexed = await large.memory();
  await large.close();
  yield peak("The server on 500,000 lines: peak memory", indexed.peak, `${megabytes(indexed.live)} live`);
}

export async function* endurance() {
  const session = await openSession(withTables(functions(10)), "job.py");
  const live = [];
  let done = 0;
  for (const keystroke of keystrokes(session.text)) {
    const settled = ++done % 250 === 0 && session.settled();
    await Promise.all([session.edit(...keystroke), settled]);
    if (done === WARM_AFTER || done === WARM_AFTER + EDITS) live.push((await session.memory()).live);
    if (live.length === 2) break;
  }
  await session.close();
  const measured = live.map(megabytes).join(", ");
  yield { work: "Live memory after 5,000 more edits", measured, value: live[1] / live[0], atMost: 1.1 };
}
