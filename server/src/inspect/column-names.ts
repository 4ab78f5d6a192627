/** The words of a column's name, in lower case: `eventDate`, `event_date` and `userid` each have two. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .toLowerCase()
    .replace(/^(user|customer|session|transaction|order|device|visitor)(id|key)$/, "$1 $2")
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** Whether a column's name, or a condition, speaks of a date or a batch, so that each run has other values. */
export function isAboutTime(text: string): boolean {
  return /date|day|month|year|week|hour|time|period|batch|(?<![a-z])(?:dt|ds|ts|at)(?![a-z])/i.test(text);
}
