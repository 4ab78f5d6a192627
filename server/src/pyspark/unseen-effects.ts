// What a function out of sight may have done to the session, going by its name and by the text that it is given.

import { words } from "../base/words.ts";
import { type Call, flatten } from "../python/call.ts";
import type { Unknown, Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { triesColumn } from "../session/guards.ts";
import { SessionCatalog } from "../session/session-catalog.ts";
import { settingSign } from "../session/signs.ts";
import { deleteSomeFolder } from "../session/tables.ts";
import { doubtViews, hasView } from "../session/views.ts";
import { removesFiles } from "../syntax/magics.ts";
import type { Range } from "../syntax/python/scanner.ts";
import type { Source } from "../syntax/source.ts";
import { DataFrame } from "./frame-value.ts";

/** Shells and query services, whose argument says what they do. */
const RUNNERS = words("system run call check_call check_output Popen popen getoutput start_query_execution");
const DELETES_FILES = /^(?:rmr?|delete|delete_objects?|unlink)$/;
const CHANGES_TABLES = /\b(?:(?:drop|alter|repair) table|start_crawler|(?:delete|update)_table|create_partitions?)/i;
const SETS_UP_SESSION =
  /^(?=.*(?:spark|session|dynamic))(?:set|conf|enable|init|tune|apply|use)|(?:spark|session|sql)_?conf/i;
const ONLY_LOOKS = /^(?:get|read|load|list|is|has|check|log|print|show|debug|info|warn|error|append|add)|exist/i;
const SETTING = /^spark\.sql\.[\w.]+$/;

export function applyUnseenEffects({ nature, label }: Unknown, name: string, call: Call, context: Context): void {
  if (nature === "plain") return;
  const texts = flatten(call.args).flatMap(({ value }) => (value.kind === "str" ? value.value : []));
  const action = RUNNERS.has(name) ? texts.join(" ") : name;
  if (removesFiles(action) || DELETES_FILES.test(action) || label === "os.remove()") deleteSomeFolder(context);
  if (CHANGES_TABLES.test(action) || label.includes("utils.notebook.run")) context.doubt({});
  if (!nature && SETS_UP_SESSION.test(name)) context.settings = context.settings.opened(call.span);
  // A message or a statement is no name.
  for (const text of texts.filter((each) => !/\s/.test(each))) {
    // Code that hands a frame and a column's name to a function may be asking whether it has that column.
    for (const { value } of call.args) if (value instanceof DataFrame) triesColumn(context, value.frame, text);
    if (ONLY_LOOKS.test(name)) continue;
    if (SETTING.test(text) && !label.includes("hadoopConf"))
      context.settings = context.settings.opened(call.span, text);
    if (nature) continue;
    if (hasView(context, text, "temporary")) doubtViews(context, text);
    for (const key of context.service(SessionCatalog).keysNamed(text)) context.doubt({ key, replaces: true });
  }
}

/** A library that is given a dictionary of settings, at any depth of its own config, may start the session with them. */
export function handSettings({ args, span }: Call, context: Context): void {
  const values = new Set<Value>(flatten(args).map(({ value }) => value));
  for (const each of values) {
    if (each.kind !== "dict") continue;
    for (const [key, value] of each.entries.get().pairs.values()) {
      if (value.kind === "dict") values.add(value);
      if (key.kind !== "str" || !SETTING.test(key.value)) continue;
      context.settings = context.settings.opened(span, key.value);
      if (value.kind === "str") context.facts.signs.push(settingSign(key.value, value.value));
    }
  }
}

/** A cell of Scala or R is not parsed, so its words decide what it may have changed. */
export function applyEffectsOfCell({ start, end }: Range, { file, text }: Source, context: Context): void {
  const code = text.slice(start, end);
  for (const [key] of code.matchAll(/\bspark\.sql\.[\w.]+/g))
    context.settings = context.settings.opened({ file, start, end }, key);
  if (/\bwrite|save|Temp(?:View|Table)|\bsql\s*\(/.test(code)) context.doubt({});
  if (/\.(?:rm|mv|delete|rename)\(/.test(code)) deleteSomeFolder(context);
}
