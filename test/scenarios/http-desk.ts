// A colony that pays over HTTP, through one action that can be looked up and one that cannot.
import { action } from "pawl";
import { desk, Payment } from "./desk.ts";

export function httpDesk(url: string) {
  const common = {
    input: Payment,
    reversibility: "irreversible" as const,
    execute: async (input, { key }) =>
      (await fetch(`${url}/${key}`, { method: "POST", body: JSON.stringify(input) })).json(),
  };
  const lookup = async (_input, { key }) => (await fetch(`${url}/${key}`)).json();
  const asked = action({ ...common, name: "asked", lookup, landsWithinMs: 1_000 });
  const blind = action({ ...common, name: "blind" });
  const run = (input, { propose }) => propose(input.account === "asked" ? asked : blind, input);
  return desk([asked, blind], { actions: { asked: {}, blind: {} } }, { clerk: { run } });
}
