import { posix } from "node:path";
import { isSymbolic } from "../../base/symbolic.ts";
import type { Context } from "../context.ts";
import { sparkLibrary } from "../pyspark/library.ts";
import { type Body, builtinNamed, fold, numeric } from "./builtins.ts";
import { type Call, callWith, keywords, positionalValues, valueAt } from "./call.ts";
import { FieldDefault, Instance, PyClass } from "./classes.ts";
import { lookUpKey, updatedEntries } from "./container-methods.ts";
import { concatItems, dictOf, itemsOf, NO_ENTRIES, sequenceOf } from "./containers.ts";
import { GeneratorContext, Partial, PyFunction } from "./functions.ts";
import { callValue } from "./members.ts";
import { type Exporter, Modules } from "./modules.ts";
import { operate } from "./operators.ts";
import { absolutePath, joinValues, parentPath, PyPath, workingFolder } from "./paths.ts";
import { Scope } from "./scope.ts";
import { substitute } from "./string-methods.ts";
import { textOf } from "./strings.ts";
import { fresh } from "./unknowns.ts";
import { Builtin, type Items, NONE, PyObject, str, table, unknown, type Value } from "./values.ts";

/** Libraries whose objects are never Spark's, though some have a `join`, a `filter` or a `select`. */
const FOREIGN = new Set(
  `pandas polars numpy dask modin cudf pyarrow duckdb snowflake ibis daft ray geopandas sqlalchemy django sqlite3 torch
  tensorflow sklearn scipy matplotlib seaborn plotly os sys re json yaml csv time datetime random uuid math string logging
  threading multiprocessing queue asyncio subprocess tempfile shutil glob argparse configparser urllib requests boto3`.split(
    /\s+/,
  ),
);

/** A module of which we model some members. */
class LibraryModule extends PyObject implements Exporter {
  constructor(private readonly dotted: string) {
    super();
  }

  override attribute(name: string, _: unknown, context: Context): Value {
    return libraryValue(`${this.dotted}.${name}`, context);
  }

  exported(name: string): Value | undefined {
    return modelled().get(`${this.dotted}.${name}`);
  }
}

/** What a dotted name from outside the workspace stands for. */
export function libraryValue(dotted: string, context: Context): Value {
  const known = modelled().get(dotted) ?? sparkLibrary(dotted, context);
  if (known) return known;
  const [top = "", ...path] = dotted.split(".");
  if (top === "builtins") return path[0] ? (builtinNamed(path[0]) ?? unknown(dotted, dotted)) : new LibraryModule(top);
  return unknown(dotted, dotted, FOREIGN.has(top) || dotted.startsWith("pyspark.pandas") ? "foreign" : undefined);
}

const first: Body = (call) => positionalValues(call)[0];
const firstText = (call: Call, context: Context) => textOf(first(call, context) ?? NONE, call.span, context);
const operator =
  (symbol: string): Body =>
  (call, context) => {
    const [a, b] = positionalValues(call);
    return a && b && operate(symbol, a, b, call.span, context);
  };

const dataclass: Body = (call) => {
  const [type] = positionalValues(call);
  if (!(type instanceof PyClass)) return new Builtin("dataclass", dataclass);
  type.isRecord = true;
  return type;
};

/** A copy of an object or a container, with the fields that the call's keywords give. */
const copy: Body = (call, context) => {
  const [value] = positionalValues(call);
  if (value?.kind === "dict") return dictOf(value.entries.get(), context);
  if (value?.kind === "list" || value?.kind === "set") return sequenceOf(value.kind, value.items.get(), context);
  if (!(value instanceof Instance)) return value;
  const instance = new Instance(value.class, value.identity, context);
  for (const name of value.fields.names()) instance.fields.set(name, value.fields.own(name));
  for (const { keyword, value: field } of keywords(call)) instance.fields.set(keyword, field);
  return instance;
};

function recordClass(name: string, fields: readonly string[], context: Context): PyClass {
  const type = new PyClass(name, new Scope(context), [unknown("NamedTuple", "NamedTuple")]);
  for (const field of fields) type.annotations.set(field, "");
  return type;
}

function chained(iterables: readonly Value[], call: Call, context: Context): Value {
  const items = iterables.map((value) => itemsOf(value, call.span, context)).reduce<Items>(concatItems, { values: [] });
  return sequenceOf("list", items, context);
}

class Template extends PyObject {
  constructor(private readonly template: Value) {
    super();
  }

  override method(call: Call, context: Context): Value {
    const entries = updatedEntries(NO_ENTRIES, call, context);
    return substitute(
      textOf(this.template, call.span, context),
      (name) => lookUpKey(entries, str(name)),
      call.span,
      context,
    );
  }
}

const BODIES = (): ReadonlyMap<string, Body> =>
  table<Body>({
    "os.path.join posixpath.join": (call, context) => joinValues(positionalValues(call), call.span, context),
    "os.path.abspath os.path.realpath": (call, context) => absolutePath(firstText(call, context), call.span, context),
    "os.path.dirname": (call, context) => parentPath(firstText(call, context), call.span, context),
    "os.path.normpath os.fspath textwrap.dedent inspect.cleandoc": firstText,
    "os.getcwd": (call, context) => workingFolder(call.span, context),
    "pathlib.Path pathlib.PurePath pathlib.PurePosixPath": (call, context) =>
      new PyPath(joinValues(positionalValues(call), call.span, context)),
    "sys.path.append sys.path.insert": (call, context) => {
      const { value } = textOf(positionalValues(call).at(-1) ?? NONE, call.span, context);
      const folder = /^(?:\/|[A-Za-z]:)/.test(value) ? value : `${posix.dirname(call.span.file)}/${value}`;
      if (!isSymbolic(value)) context.service(Modules).searchPath.push(posix.normalize(folder).replace(/\/$/, ""));
      return NONE;
    },
    "string.Template": (call) => new Template(valueAt(call, 0) ?? NONE),
    "functools.reduce": (call, context) => {
      const [fn = NONE, iterable = NONE, start] = positionalValues(call);
      return fold(iterable, start, (a, b) => callValue(fn, callWith(call, [a, b]), context), call, context);
    },
    "functools.partial": (call) => new Partial(valueAt(call, 0) ?? NONE, { args: call.args.slice(1) }),
    "contextlib.contextmanager": (call) => {
      const [generator] = positionalValues(call);
      return generator instanceof PyFunction
        ? new Builtin("contextmanager", (use) => new GeneratorContext(generator, use))
        : undefined;
    },
    "operator.and_ operator.__and__ operator.iand": operator("&"),
    "operator.or_ operator.__or__ operator.ior": operator("|"),
    "operator.add": operator("+"),
    "operator.mul": operator("*"),
    "operator.eq": operator("=="),
    "itertools.chain": (call, context) => chained(positionalValues(call), call, context),
    "math.ceil": numeric("int", Math.ceil),
    "math.floor": numeric("int", Math.floor),
    "dataclasses.dataclass attr.s attr.define attrs.define attrs.frozen": dataclass,
    "dataclasses.field attrs.field pydantic.Field": (call, context) => {
      const factory = valueAt(call, -1, "default_factory", "factory");
      const given = call.args.find(({ keyword }) => keyword === "default")?.value;
      return new FieldDefault(() => (factory ? callValue(factory, callWith(call, []), context) : given));
    },
    "dataclasses.replace copy.copy copy.deepcopy": copy,
    "collections.OrderedDict": (call, context) => dictOf(updatedEntries(NO_ENTRIES, call, context), context),
    "collections.namedtuple": (call, context) => {
      const fields = valueAt(call, 1, "field_names") ?? NONE;
      const texts = fields.kind === "str" ? [fields] : itemsOf(fields, call.span, context).values;
      const names = texts.flatMap((text) => (text.kind === "str" ? (text.value.match(/[^\s,]+/g) ?? []) : []));
      return recordClass(firstText(call, context).value, names, context);
    },
    "types.SimpleNamespace": (call, context) =>
      recordClass(
        "SimpleNamespace",
        keywords(call).map(({ keyword }) => keyword),
        context,
      ).call(call, context),
    "typing.cast": (call) => positionalValues(call)[1],
    "tqdm.tqdm": first,
    "enum.auto": (call, context) => fresh("auto()", call.span, context, "plain"),
  });

let values: Map<string, Value> | undefined;

function modelled(): ReadonlyMap<string, Value> {
  if (values) return values;
  values = new Map();
  for (const [dotted, body] of BODIES()) {
    values.set(dotted, new Builtin(dotted, body));
    for (let end = dotted.indexOf("."); end > 0; end = dotted.indexOf(".", end + 1)) {
      values.set(dotted.slice(0, end), new LibraryModule(dotted.slice(0, end)));
    }
  }
  return values;
}
