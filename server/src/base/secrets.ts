// Passwords, tokens and signed URLs in the files that a job reads. They become unknown values as they are read.
import { placeholder, searchable } from "./symbolic.ts";

const SECRET_WORD =
  /pass(?:word|wd|phrase)|secret(?!ed|ion|ory|ar)|token(?!i[sz])|credential|(?:api|access|private|account|auth|encryption|shared|sas|app|master|signing|subscription)_?key|connection_?str|authorization|(?:^|_)(?:pass|pwd|pw|sas|signature|jaas|auth|creds|bearer|pat|dsn|webhook|salt|pepper|pin|otp|hmac|aes|cert)(?:_|$)/;
/** `token_table` and `password_column` name data. */
const NAMES_DATA = /_(?:tables?|columns?|cols?|path|dir|folder|schema|database|db|scope)$/;

/** Whether a key, in any style of writing, says that its value is a secret. */
export function isSecretName(key: string): boolean {
  const name = key
    .replace(/(?<=[a-z])(?=[A-Z])/g, "_")
    .replace(/[^a-z0-9]+/gi, "_")
    .toLowerCase();
  return SECRET_WORD.test(name) && !NAMES_DATA.test(name);
}

/** Whether a key says that its value is the name of a table or a folder, or a part of one. */
export function isPlaceName(key: string): boolean {
  const place =
    /(?:table|path|location|dir|folder|root|prefix|bucket|catalog|schema|database|db|namespace|env|stage|layer)(?:_?name)?$/i;
  return place.test(key) && !isSecretName(key);
}

const FIELDS = String.raw`password|pwd|secret|token|credential|signature|(?:api|access|account)_?key(?:id)?`;

/** Each alternative ends in a group that holds the secret. */
const SECRET = new RegExp(
  [
    // A password in a URL, and in Oracle's form of one.
    String.raw`(?::\/\/[^\s/:@]{0,200}:|:thin:\w{1,200}\/)([^\s@'"]{1,500})(?=@)`,
    // A field of a query string or of a connection string, or a setting. Not `a.token=b.token` in a join.
    String.raw`(?:(?:^|[?&;'"])[\w-]{0,30}(?:${FIELDS})|[?&](?:sig|key|code)|\s(?:password|pwd)` +
      String.raw`|\b(?:spark|fs)\.[\w.]{0,80}(?:password|secret|token|(?:secret|access|account)\.key[\w.]{0,80}))=([^\s&;'"\uFDD1]+)`,
    // An option in SQL: `password 'x'`, `'token' = 'x'`.
    String.raw`(?:password|pwd|secret|token|(?:api|access|account|secret)[_.]?key)['"]?(?:\s{0,8}=\s{0,8}|\s{1,8})['"]([^'"\uFDD1\n]+)(?=['"])`,
    String.raw`(?<![\w-])(A[KS]IA[0-9A-Z]{16}|dapi[0-9a-f]{32}|gh[pousr]_\w{30,}|xox[a-z]-[\w-]{10,}|eyJ[\w-]{10,}\.[\w.-]+)`,
    String.raw`(?:\bbearer |hooks\.slack\.com\/)([\w.~+/=-]{8,})|(-----BEGIN [^']*)`,
  ].join("|"),
  "gi",
);

/** Every form above has one of these. */
const MAY_HOLD_SECRET = /[@='"]|\w{16}|xox|eyJ|bearer |hooks\.|-----/i;
/** A long run of hexadecimal digits, or one in which digits and both cases are mixed throughout, as in no name. */
const RANDOM = /[0-9A-Za-z]{16,}/g;

function isRandom(word: string): boolean {
  if (/^[0-9a-f]{32,}$/i.test(word)) return true;
  const runs = word.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g) ?? [];
  return /\d/.test(word) && /[a-z]/.test(word) && /[A-Z]/.test(word) && runs.length * 3 > word.length;
}

interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** Where a text holds something that has the form of a secret, in order. */
export function secretsIn(given: string): Stretch[] {
  if (!MAY_HOLD_SECRET.test(given)) return [];
  const text = searchable(given);
  const found: Stretch[] = [];
  // `matchAll` would copy the pattern for each text.
  for (let match; (match = SECRET.exec(text));)
    found.push({ start: SECRET.lastIndex - (match.findLast(Boolean) ?? "").length, end: SECRET.lastIndex });
  const named = found.length;
  for (let match; (match = RANDOM.exec(text));) {
    const [start, end] = [match.index, RANDOM.lastIndex];
    const isNew = (other: Stretch, i: number) => i >= named || other.end <= start || end <= other.start;
    if (isRandom(match[0]) && found.every(isNew)) found.push({ start, end });
  }
  return found.sort((a, b) => a.start - b.start);
}

export function holdsSecret(text: string): boolean {
  return secretsIn(text).length > 0;
}

const CREDENTIAL = placeholder("secret", "credential");

/** A URL, however it was put together, without its password and its signature. They do not say where it leads. */
export function withoutCredentials(url: string): string {
  if (!url.includes("://") || !/[@?]/.test(url)) return url;
  const plain = searchable(url);
  const password = /^(\w[\w+.:-]*:\/\/[^/:@]*:)(?!\d+\/).*(?=@)/.exec(plain);
  const query = /^(?:(?:https?|jdbc):[^?]*\?|[^?]*\?(?=[^/]*=))/.exec(plain);
  const kept = query ? url.slice(0, query[0].length) + CREDENTIAL : url;
  if (!password || (query && query[0].length <= password[0].length)) return kept;
  return kept.slice(0, password[1]?.length) + CREDENTIAL + kept.slice(password[0].length);
}
