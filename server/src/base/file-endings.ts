// The endings of the files, other than Python and SQL, that a job may load.

export const CONFIG_ENDINGS =
  "yml yaml toml ini cfg conf config properties env j2 jinja jinja2 tmpl templ template".split(" ");
/** Most such files are data, and may be large. */
export const DATA_ENDINGS = ["json", "txt"];

/** Makes a test of whether a file has one of some endings, in any letter case. */
export function endsInOneOf(endings: readonly string[]): (file: string) => boolean {
  const pattern = new RegExp(String.raw`\.(?:${endings.join("|")})$`, "i");
  return (file) => pattern.test(file);
}
