import { type Call, valueAt } from "../python/call.ts";
import { dictOf, NO_ENTRIES, withEntries } from "../python/containers.ts";
import { constantText, defaultText, parameterValue } from "../python/parameters.ts";
import { unknownResult } from "../python/unknowns.ts";
import { PyObject, str, unknown, type Value } from "../python/values.ts";
import type { Context } from "../session/context.ts";
import { Widgets } from "../session/parameters.ts";

/** `dbutils.widgets` */
export class WidgetUtilities extends PyObject {
  override method(call: Call, context: Context): Value {
    const callee = `dbutils.widgets.${call.name}`;
    const { defaults } = context.service(Widgets);
    const name = constantText(valueAt(call, 0, "name"));
    const given = defaultText(valueAt(call, 1, "defaultValue", "optional"));
    const valueOf = (widget: string, fallback: string | undefined): Value =>
      parameterValue({ kind: "variable", name: widget, fallback }, `dbutils.widgets.get("${widget}")`, context);
    if (name && /^get(?:Argument)?$/.test(call.name)) return valueOf(name, defaults.get(name) ?? given);
    if (call.name === "getAll") {
      const pairs = Array.from(defaults, ([widget, fallback]) => [str(widget), valueOf(widget, fallback)] as const);
      return dictOf(withEntries(NO_ENTRIES, pairs, true), context);
    }
    if (name && given && /^(?:text|dropdown|combobox|multiselect)$/.test(call.name)) defaults.set(name, given);
    return unknownResult(unknown(callee, callee, "foreign"), call, context);
  }
}
