// `aws` and `gcloud` command lines, as the requests that they send.
import { CALLEE, type Data, UNKNOWN } from "./data.ts";
import { decoded } from "./json.ts";
import type { ReadFile } from "./shell.ts";

export function cloudCommand(line: readonly string[], read?: ReadFile): Data {
  const isAws = line.includes("aws") && line.some((word) => /^(?:emr(?:-\w+)?|glue)$/.test(word));
  const isDataproc = line.includes("gcloud") && line.includes("dataproc");
  if (!isAws && !isDataproc) return undefined;
  const options = new Map<string, Data[]>();
  let values: Data[] = [];
  for (const word of line) {
    const [, name, joined] = /^--([\w-]+)(?:=([^]*))?$/.exec(word) ?? [];
    if (name !== undefined) options.set(name, (values = []));
    const value = name === undefined ? word : joined;
    if (value?.startsWith("file://") && !value.endsWith(".py")) values.push(decoded(read?.(value) || UNKNOWN));
    else if (value !== undefined) values.push(/^[\w.:]+=/.test(value) ? shorthand(value) : decoded(value));
  }
  const request = new Map<string, Data>([...options].map(([name, all]) => [name, all.length === 1 ? all[0] : all]));
  if (!isDataproc) return request;
  request.set(CALLEE, "dataproc");
  if (!line.includes("pyspark")) return request;
  return request.set("main-python-file-uri", line.find((word) => /^[^-].*\.py$/.test(word)) ?? UNKNOWN);
}

/** `Type=Spark,Args=[a,b]` */
function shorthand(text: string): Data {
  const pairs = [...text.matchAll(/([\w.:]+)=(?:\[([^\]]*)\]|([^,]*))/g)];
  const bare = (item: string): string => item.trim().replace(/^["']|["']$/g, "");
  return new Map(pairs.map(([, key = "", list, value = ""]) => [key, list?.split(",").map(bare) ?? bare(value)]));
}
