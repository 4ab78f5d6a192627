import { posix } from "node:path";
import type { RunContext } from "../base/run-context.ts";
import { isSymbolic } from "../base/symbolic.ts";
import { binary, type Body, builtinNamed, fold, numeric } from "./builtins.ts";
import { cached } from "./cached-results.ts";
import { type Call, callWith, positionalValues, valueAt } from "./call.ts";
import { configLibrary, rewritten } from "./config-files.ts";
import { configObjectLibrary } from "./config-objects.ts";
import { configParserLibrary } from "./config-parser.ts";
import { lookUpKey, updatedEntries } from "./container-methods.ts";
import { dictOf, NO_ENTRIES, tupleOf } from "./containers.ts";
import { dateClasses } from "./dates.ts";
import { AUTO } from "./enumerations.ts";
import { dotenvLibrary } from "./dotenv.ts";
import { fileLibrary } from "./files.ts";
import { GeneratorContext, Partial, PyFunction } from "./functions.ts";
import { Suppression } from "./guarded.ts";
import { chain, iterationLibrary } from "./itertools.ts";
import { jinjaLibrary } from "./jinja.ts";
import { attributeOf, callMethod, callValue, itemOf } from "./members.ts";
import { type Exporter, Modules } from "./modules.ts";
import { FileText, openLibrary } from "./open-files.ts";
import { commandLine, Environment, parameterLibrary } from "./parameters.ts";
import { ABSOLUTE, absolutePath, joinValues, parentPath, pathClass, workingFolder } from "./paths.ts";
import { recordLibrary } from "./records.ts";
import { regexLibrary } from "./regex.ts";
import { libraryOf } from "./runtime.ts";
import { substitute } from "./string-methods.ts";
import { textOf } from "./strings.ts";
import { threadLibrary } from "./threads.ts";
import { Builtin, NONE, PyObject, str, table, unknown, type Value } from "./values.ts";

/** Libraries whose objects are never the modelled library's, though some have a `join`, a `filter` or a `select`. */
const FOREIGN = new Set(
  `pandas polars hail numpy dask modin cudf pyarrow duckdb snowflake ibis daft ray geopandas sqlalchemy django sqlite3 torch
  tensorflow sklearn scipy matplotlib seaborn plotly os sys re json yaml csv time datetime random uuid math string logging
  threading multiprocessing queue asyncio subprocess tempfile shutil glob argparse configparser click jinja2 toml tomli tomllib urllib requests boto3`.split(
    /\s+/,
  ),
);

/** A module of which we model some members. */
class LibraryModule extends PyObject implements Exporter {
  constructor(private readonly dotted: string) {
    super();
  }

  override attribute(name: string, _: unknown, context: RunContext): Value {
    return libraryValue(`${this.dotted}.${name}`, context);
  }

  exported(name: string): Value | undefined {
    return modelled().get(`${this.dotted}.${name}`);
  }
}

/** What a dotted name from outside the workspace stands for. */
export function libraryValue(dotted: string, context: RunContext): Value {
  const known = modelled().get(dotted) ?? libraryOf(context).member(dotted);
  if (known) return known;
  if (dotted === "sys.argv") return commandLine(context);
  const [top = "", ...path] = dotted.split(".");
  if (top === "builtins") return path[0] ? (builtinNamed(path[0]) ?? unknown(dotted, dotted)) : new LibraryModule(top);
  return unknown(dotted, dotted, FOREIGN.has(top) ? "foreign" : undefined);
}

const first: Body = (call) => positionalValues(call)[0];
const firstText = (call: Call, context: RunContext) => textOf(first(call, context) ?? NONE, call.span, context);
class Template extends PyObject {
  constructor(private readonly template: Value) {
    super();
  }

  override method(call: Call, context: RunContext): Value {
    const entries = updatedEntries(NO_ENTRIES, call, context);
    const { template } = this;
    return rewritten(template instanceof FileText ? template : textOf(template, call.span, context), (text) =>
      substitute(text, (name) => lookUpKey(entries, str(name)), call.span, context),
    );
  }
}

/** `operator.itemgetter(key)` and its like, for one key. */
function getter(take: (owner: Value, key: Value, call: Call, context: RunContext) => Value | undefined): Body {
  return (call) => {
    const [key, ...others] = positionalValues(call);
    if (!key || others.length > 0) return undefined;
    return new Builtin(call.name, (use, context) => take(valueAt(use, 0) ?? NONE, key, use, context));
  };
}

const BODIES = (): ReadonlyMap<string, Body> =>
  table<Body>({
    "os.path.join posixpath.join": (call, context) => joinValues(positionalValues(call), call.span, context),
    "os.path.abspath os.path.realpath": (call, context) => absolutePath(firstText(call, context), call.span, context),
    "os.path.dirname": (call, context) => parentPath(firstText(call, context), call.span, context),
    "os.path.normpath os.fspath textwrap.dedent inspect.cleandoc": firstText,
    "os.path.basename": (call, context) => {
      const { value } = firstText(call, context);
      return isSymbolic(value) ? undefined : str(value.slice(value.lastIndexOf("/") + 1));
    },
    "os.path.splitext": (call, context) => {
      const { value } = firstText(call, context);
      const dot = value.length - posix.extname(value).length;
      return isSymbolic(value) ? undefined : tupleOf([str(value.slice(0, dot)), str(value.slice(dot))], context);
    },
    "os.getcwd": (call, context) => workingFolder(call.span, context),
    "sys.path.append sys.path.insert": (call, context) => {
      const { value } = textOf(positionalValues(call).at(-1) ?? NONE, call.span, context);
      const folder = ABSOLUTE.test(value) ? value : `${posix.dirname(call.span.file)}/${value}`;
      if (!isSymbolic(value))
        context.service(Modules).paths.searchPath.push(posix.normalize(folder).replace(/\/$/, ""));
      return NONE;
    },
    "importlib.import_module": (call, context) => {
      const { value } = firstText(call, context);
      if (!/^\w[\w.]*$/.test(value)) return undefined;
      context.service(Modules).run({ module: value }, call.span.file);
      return context.service(Modules).named(value, call.span.file);
    },
    "runpy.run_path runpy.run_module": (call, context) => {
      context.unseenCode(call.span);
      return undefined;
    },
    "string.Template": (call) => new Template(valueAt(call, 0) ?? NONE),
    "functools.reduce": (call, context) => {
      const [fn = NONE, iterable = NONE, start] = positionalValues(call);
      return fold(iterable, start, (a, b) => callValue(fn, callWith(call, [a, b]), context), call, context);
    },
    "functools.cache functools.lru_cache": cached,
    "functools.partial": (call) => new Partial(valueAt(call, 0) ?? NONE, { args: call.args.slice(1) }),
    "contextlib.contextmanager": (call) => {
      const [generator] = positionalValues(call);
      return generator instanceof PyFunction
        ? new Builtin("contextmanager", (use) => new GeneratorContext(generator, use))
        : undefined;
    },
    "operator.and_ operator.__and__ operator.iand": binary("&"),
    "operator.or_ operator.__or__ operator.ior": binary("|"),
    "operator.add": binary("+"),
    "operator.sub": binary("-"),
    "operator.mul": binary("*"),
    "operator.eq": binary("=="),
    "operator.itemgetter": getter((owner, key, { span }, context) => itemOf(owner, key, span, context)),
    "operator.attrgetter": getter((owner, name, { span }, context) =>
      name.kind === "str" && /^\w+$/.test(name.value) ? attributeOf(owner, name.value, span, context) : undefined,
    ),
    "operator.methodcaller": (call) => {
      const name = valueAt(call, 0);
      if (name?.kind !== "str") return undefined;
      const given = { name: name.value, args: call.args.slice(1) };
      return new Builtin(call.name, (use, context) =>
        callMethod(valueAt(use, 0) ?? NONE, { ...use, ...given }, context),
      );
    },
    ...threadLibrary(),
    ...configLibrary(),
    ...configObjectLibrary(),
    ...configParserLibrary(),
    ...dotenvLibrary(),
    ...fileLibrary(),
    ...jinjaLibrary(),
    ...openLibrary(),
    ...parameterLibrary(),
    ...iterationLibrary(),
    ...recordLibrary(),
    ...regexLibrary(),
    "math.ceil": numeric("int", Math.ceil),
    "math.log2": numeric("float", Math.log2),
    "math.log10": numeric("float", Math.log10),
    "math.sqrt": numeric("float", Math.sqrt),
    "math.floor": numeric("int", Math.floor),
    "collections.OrderedDict": (call, context) => dictOf(updatedEntries(NO_ENTRIES, call, context), context),
    "collections.defaultdict": (call, context) => ({
      ...dictOf(updatedEntries(NO_ENTRIES, { ...call, args: call.args.slice(1) }, context), context),
      factory: valueAt(call, 0),
    }),
    "collections.deque": (call, context) =>
      call.args.length > 1 ? undefined : builtinNamed("list")?.call(call, context),
    "typing.cast": (call) => positionalValues(call)[1],
    "tqdm.tqdm": first,
    // Which of the registered functions a call reaches is not followed.
    "functools.singledispatch": () => new Builtin("singledispatch", () => undefined),
    "contextlib.suppress": (call) => new Suppression(positionalValues(call)),
    "enum.auto": () => AUTO,
  });

let values: Map<string, Value> | undefined;

function modelled(): ReadonlyMap<string, Value> {
  if (values) return values;
  values = new Map();
  const functions = Array.from(BODIES(), ([dotted, body]) => [dotted, new Builtin(dotted, body)] as const);
  const path = pathClass();
  const objects = Object.entries({
    "itertools.chain": chain(),
    "os.environ": new Environment(),
    "pathlib.Path": path,
    "pathlib.PurePath": path,
    "pathlib.PurePosixPath": path,
  });
  for (const [dotted, value] of [...functions, ...dateClasses(), ...objects]) {
    values.set(dotted, value);
    for (let end = dotted.indexOf("."); end > 0; end = dotted.indexOf(".", end + 1)) {
      values.set(dotted.slice(0, end), new LibraryModule(dotted.slice(0, end)));
    }
  }
  return values;
}
