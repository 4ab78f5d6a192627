import { expect, test } from "vitest";
import { finish } from "../../server/src/base/work.ts";
import { Memos } from "../../server/src/engine/memos.ts";
import { Database } from "../../server/src/engine/queries.ts";

/** `label` reads `length`, which reads `word`. */
function example() {
  const computed = [];
  const word = {
    name: "word",
    get: (words, key) => words[key],
    fingerprint: String,
  };
  const length = {
    name: "length",
    fingerprint: String,
    *compute(reader, key) {
      computed.push(`length ${key}`);
      yield;
      return reader.get(word, key).length;
    },
  };
  const label = {
    name: "label",
    *compute(reader, key) {
      computed.push(`label ${key}`);
      return `${yield* reader.derive(length, key)} letters`;
    },
  };
  const memos = new Memos(new Map([word, length, label].map((query) => [query.name, query])));
  const ask = (words, key = "a", among = memos) => finish(new Database(words, among).get(label, key));
  return { computed, memos, label, ask };
}

test("a result that comes out as before spares those who read it", () => {
  const { computed, ask } = example();
  expect([ask({ a: "one" }), ask({ a: "one", b: "other" }), ask({ a: "two" })]).toEqual(Array(3).fill("3 letters"));
  expect(computed).toEqual(["label a", "length a", "length a"]);
  expect(ask({ a: "three" })).toBe("5 letters");
});

test("a fork reuses results, and its own stay with it", () => {
  const { computed, memos, ask } = example();
  ask({ a: "one" });
  const fork = memos.fork(() => true);
  for (let count = 3; count < 100; count++) ask({ a: "x".repeat(count) }, "a", fork);
  expect(computed.filter((name) => name === "label a")).toHaveLength(97);
  computed.length = 0;
  expect([ask({ a: "one" }), computed]).toEqual(["3 letters", []]);
});

test("work that one caller drops is finished by the next", () => {
  const { computed, memos, label } = example();
  const database = new Database({ a: "one" }, memos);
  const dropped = database.get(label, "a");
  dropped.next();
  dropped.return();
  expect([finish(database.get(label, "a")), computed]).toEqual(["3 letters", ["label a", "length a"]]);
});

test("a database takes over the results whose inputs are the same, and does not ask for those", () => {
  const { computed, memos, label } = example();
  const earlier = new Database({ a: "one", b: "two" }, memos);
  for (const key of "ab") finish(earlier.get(label, key));
  const later = new Database({ b: "three" }, memos);
  later.inherit(earlier, ({ key }) => key === "a");
  computed.length = 0;
  expect([..."ab"].map((key) => finish(later.get(label, key)))).toEqual(["3 letters", "5 letters"]);
  expect(computed).toEqual(["length b", "label b"]);
});
