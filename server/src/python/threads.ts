// Threads and pools of them.

import type { RunContext } from "../base/run-context.ts";
import { type Task, Threads } from "../base/threads.ts";
import { type Body, builtinNamed } from "./builtins.ts";
import { type Call, callWith, implicitArgument, positionalValues, valueAt, withArguments } from "./call.ts";
import type { Instance } from "./classes.ts";
import { entriesOf, itemsOf, listOf } from "./containers.ts";
import { callValue } from "./members.ts";
import { Runtime } from "./runtime.ts";
import { Builtin, type Items, NONE, PyObject, stringOf, type Value } from "./values.ts";

/** The pool of the threads that have none. */
const NO_POOL = 0;
const NO_ITEMS: Items = { values: [] };

function passOf(context: RunContext): string {
  const { loopStart, iteration } = context.service(Runtime);
  return `${loopStart}${iteration}`;
}

/** A future or a started thread. Without a `pool`, the task runs by itself. */
class Running extends PyObject {
  readonly result: Value;
  readonly #task: Task;
  readonly #pass: string;

  constructor(pool: number | undefined, fn: Value | undefined, call: Call, context: RunContext) {
    super();
    const threads = context.service(Threads);
    const { loopStart } = context.service(Runtime);
    const unknowns = call.args.flatMap(({ value }) => (value.kind === "unknown" ? value.identity : []));
    // Where one argument is the loop's item, the others are the same for every task.
    const items = unknowns.filter((identity) => identity.includes("[i]"));
    const each = loopStart === undefined ? undefined : [items, unknowns].find(({ length }) => length > 0);
    this.#task = { pool: pool ?? NO_POOL, start: threads.tick(), end: Infinity, each };
    this.#pass = passOf(context);
    const around = threads.current;
    if (pool !== undefined) threads.current = this.#task;
    try {
      this.result = callValue(fn ?? NONE, call, context);
    } finally {
      threads.current = around;
    }
  }

  wait(context: RunContext): void {
    this.#task.end = Math.min(this.#task.end, context.service(Threads).tick());
    // A loop that waits for each task in the pass that starts it runs them one by one.
    if (passOf(context) === this.#pass) this.#task.each = undefined;
  }

  override method({ name }: Call, context: RunContext): Value | undefined {
    if (!["result", "get", "wait", "exception"].includes(name)) return undefined;
    this.wait(context);
    return name === "result" || name === "get" ? this.result : undefined;
  }
}

/** The call that `args=(...)` and `kwargs={...}` describe. */
function packedCall(call: Call, args: Value | undefined, named: Value | undefined, context: RunContext): Call {
  const { span } = call;
  const { values, rest } = args ? itemsOf(args, span, context) : NO_ITEMS;
  const entries = named && entriesOf(named, span, context);
  const byName = [...(entries?.pairs.values() ?? [])].map(([key, value]) => ({
    ...implicitArgument(value, span),
    keyword: stringOf(key) ?? "",
  }));
  const all = [...callWith(call, rest ? [...values, rest] : values).args, ...byName];
  return withArguments(call, all, rest !== undefined, entries?.open === true);
}

class ThreadPool extends PyObject {
  constructor(readonly pool: number | undefined) {
    super();
  }

  override method(call: Call, context: RunContext): Value | undefined {
    const fn = valueAt(call, 0, "func");
    const start = (use: Call) => new Running(this.pool, fn, use, context);
    if (call.name === "submit") return start(withArguments(call, call.args.slice(1)));
    if (call.name === "apply_async")
      return start(packedCall(call, valueAt(call, 1, "args"), valueAt(call, 2, "kwds"), context));
    if (!["map", "map_async", "imap", "imap_unordered", "starmap", "starmap_async"].includes(call.name))
      return undefined;
    const tasks: Running[] = [];
    const each = new Builtin(call.name, (use) => {
      const task = start(call.name.startsWith("starmap") ? packedCall(use, valueAt(use, 0), undefined, context) : use);
      tasks.push(task);
      return task.result;
    });
    const iterables = positionalValues(call, 1).filter(({ kind }) => kind !== "int");
    const results = builtinNamed("map")?.call(callWith(call, [each, ...iterables]), context);
    for (const task of tasks) task.wait(context);
    return results;
  }
}

class Thread extends PyObject {
  #running: Running | undefined;

  constructor(private readonly made: Call) {
    super();
  }

  override method({ name }: Call, context: RunContext): Value | undefined {
    const { made } = this;
    if (name === "join") this.#running?.wait(context);
    if (name !== "start") return undefined;
    const call = packedCall(made, valueAt(made, 3, "args"), valueAt(made, 4, "kwargs"), context);
    this.#running = new Running(NO_POOL, valueAt(made, 1, "target"), call, context);
    return NONE;
  }
}

const ownThreads = new WeakMap<Instance, Running>();

/** `start` and `join` on an object of a class that extends `Thread`. */
export function threadMethod(thread: Instance, call: Call, context: RunContext): Value | undefined {
  if (call.name === "join") ownThreads.get(thread)?.wait(context);
  const run = call.name === "start" ? thread.class.find("run") : undefined;
  if (!run) return undefined;
  // Its fields tell it from the threads that other passes of a loop make.
  const fields = thread.fields.values().map(([, value]) => value);
  const start = new Builtin("run", () => thread.send("run", [], call.span, context));
  ownThreads.set(thread, new Running(NO_POOL, start, callWith(call, fields), context));
  return NONE;
}

/** What `joblib.delayed(fn)(...)` and `asyncio.to_thread(fn, ...)` give: a call that has not started. */
class Delayed extends PyObject {
  constructor(
    readonly fn: Value | undefined,
    readonly use: Call,
  ) {
    super();
  }
}

function started(task: Value | undefined, context: RunContext): Value | undefined {
  return task instanceof Delayed ? new Running(NO_POOL, task.fn, task.use, context) : task;
}

/** `await value`. An `async def` has already run where it was called. */
export function awaited(value: Value, context: RunContext): Value {
  const task = started(value, context);
  if (!(task instanceof Running)) return value;
  task.wait(context);
  return task.result;
}

/** `asyncio.gather(...)` starts them all, and then waits for each. */
function gathered(values: readonly Value[], context: RunContext): Value {
  const tasks = values.map((task) => started(task, context) ?? task);
  return listOf(
    tasks.map((task) => awaited(task, context)),
    context,
  );
}

class EventLoop extends PyObject {
  override method(call: Call, context: RunContext): Value | undefined {
    const [first = NONE, fn] = positionalValues(call);
    if (call.name === "run_until_complete") return awaited(first, context);
    if (call.name === "create_task") return started(first, context);
    if (call.name !== "run_in_executor") return undefined;
    const pool = first instanceof ThreadPool ? first.pool : first.kind === "none" ? NO_POOL : undefined;
    return new Running(pool, fn, withArguments(call, call.args.slice(2)), context);
  }
}

/** `joblib.Parallel(...)(calls)` */
function runDelayed(made: Call, use: Call, context: RunContext): Value | undefined {
  const size = valueAt(made, 0, "n_jobs");
  const start = new Builtin("delayed", (each) => {
    const delayed = valueAt(each, 0);
    return delayed instanceof Delayed ? callValue(delayed.fn ?? NONE, delayed.use, context) : undefined;
  });
  const call = { ...callWith(use, [start, valueAt(use, 0) ?? NONE]), name: "map" };
  return (size ? poolOf(size, context) : new ThreadPool(undefined)).method(call, context);
}

function poolOf(size: Value | undefined, context: RunContext): ThreadPool {
  return new ThreadPool(size?.kind === "int" && size.value === 1 ? undefined : context.service(Threads).tick());
}

export function threadLibrary(): Record<string, Body> {
  return {
    "concurrent.futures.ThreadPoolExecutor multiprocessing.pool.ThreadPool multiprocessing.dummy.Pool": (
      call,
      context,
    ) => poolOf(valueAt(call, 0, "max_workers", "processes"), context),
    "threading.Thread pyspark.InheritableThread pyspark.util.InheritableThread": (call) => new Thread(call),
    "asyncio.to_thread": (call) => new Delayed(valueAt(call, 0), withArguments(call, call.args.slice(1))),
    "asyncio.create_task asyncio.ensure_future": (call, context) => started(valueAt(call, 0), context),
    "asyncio.run asyncio.wait_for": (call, context) => awaited(valueAt(call, 0) ?? NONE, context),
    "asyncio.gather": (call, context) => (call.morePositional ? undefined : gathered(positionalValues(call), context)),
    "asyncio.get_event_loop asyncio.get_running_loop asyncio.new_event_loop": () => new EventLoop(),
    "joblib.delayed": (call) => new Builtin("delayed", (use) => new Delayed(valueAt(call, 0), use)),
    "joblib.Parallel": (call) => new Builtin("Parallel", (use, context) => runDelayed(call, use, context)),
    "threading.Lock threading.RLock threading.Semaphore threading.BoundedSemaphore threading.Condition": (_, context) =>
      void (context.service(Threads).hasLock = true),
  };
}
