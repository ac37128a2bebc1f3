import fc from "fast-check";
import { expect, test } from "vitest";
import { memoryStores } from "../../../infra/shell/store.ts";

const key = fc.constantFrom("a", "b", "c", "d");
const operations = fc.array(
  fc.oneof(
    fc.tuple(fc.constantFrom("set", "edit"), key, fc.boolean()),
    fc.tuple(fc.constantFrom("get", "delete"), key),
    fc.tuple(fc.constantFrom("save", "restart")),
  ),
  { size: "large" },
);

test.each([
  ["resident", () => true],
  ["paged", () => false],
  ["pagedWhile", ({ waits }) => !waits],
])("a %s table is a map, whenever it is saved or opened again", (kind, isResident) => {
  const behavesAsMap = fc.property(operations, (steps) => {
    const [stores, model] = [memoryStores(), new Map()];
    let store = stores("table", 1);
    let table = store[kind]("rows", ({ waits }) => waits);
    for (const [step, name, waits] of steps) {
      if (step === "set") table[model.has(name) || waits ? "set" : "add"](name, { waits });
      if (step === "edit" && model.has(name)) table.edit(name).waits = waits;
      if (step === "set" || (step === "edit" && model.has(name))) model.set(name, { waits });
      if (step === "get") expect(table.get(name)).toEqual(model.get(name));
      if (step === "delete") [table, model].map((each) => each.delete(name));
      if (step === "save" || step === "restart") store.stage();
      if (step === "restart") {
        store.commit();
        store.close();
        store = stores("table", 1);
        table = store[kind]("rows", ({ waits }) => waits);
      }
      expect([...table.pairs()].sort()).toEqual([...model].sort());
      expect(table.entries().sort()).toEqual([...model].filter(([, value]) => isResident(value)).sort());
    }
  });
  fc.assert(behavesAsMap, { seed: 1, numRuns: 40 });
});
