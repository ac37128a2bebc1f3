import { beforeAll, expect, test } from "vitest";
import type { Replayed } from "../../../examples/airline/colony.ts";
import type { Write } from "../../../examples/airline/dataset.ts";
import { replay } from "../../../examples/airline/replay.ts";
import { storeAfter } from "../../../examples/airline/truth.ts";
import { ADA, bags, book, cancel, certificate, change, database } from "./world.ts";

const upgrade = (id: string, cabin: string) => change(id, cabin, ["AB mon"]);

/** The rules that stop the last write. Those before it must be applied. */
const CASES: [title: string, writes: Write[], rules: string[], userId?: string][] = [
  ["cancelling 24 hours after booking", [cancel("FRESH")], []],
  ["cancelling a second later", [cancel("STALE")], ["cancel_eligible"]],
  ["cancelling what the airline cancelled", [cancel("OFF")], []],
  ["cancelling after an upgrade to business", [upgrade("PLAIN", "business"), cancel("PLAIN")], []],
  ["cancelling after upgrading another trip", [upgrade("BASIC", "business"), cancel("PLAIN")], ["cancel_eligible"]],
  ["cancelling a flown trip", [cancel("FLOWN")], ["cancel_not_flown"]],
  ["cancelling someone else's trip", [cancel("BOBS")], ["own_user"]],
  ["moving a basic economy flight", [change("BASIC", "economy", ["AB tue"])], ["basic_economy_flights_fixed"]],
  ["moving it after an upgrade", [upgrade("BASIC", "economy"), change("BASIC", "economy", ["AB tue"])], []],
  ["adding a stop", [change("PLAIN", "economy", ["AC mon", "CB mon"])], []],
  ["ending elsewhere", [change("PLAIN", "economy", ["AC mon"])], ["route_unchanged"]],
  ["starting elsewhere", [change("PLAIN", "economy", ["CB mon"])], ["route_unchanged"]],
  ["flights that do not connect", [change("PLAIN", "economy", ["AC mon", "AB tue"])], ["route_unchanged"]],
  ["a round trip that returns", [change("ROUND", "economy", ["AB mon", "BA tue"])], []],
  ["a round trip that does not", [change("ROUND", "economy", ["AB tue"])], ["route_unchanged"]],
  ["removing a bag", [bags("PLAIN", 0, 0)], ["bags_not_removed"]],
  ["a second bag for nothing", [bags("PLAIN", 2, 0)], ["bag_allowance"]],
  ["a second bag for nothing in business", [upgrade("PLAIN", "business"), bags("PLAIN", 2, 0)], []],
  ["six free bags for two gold passengers", [bags("BOBS", 7, 1)], [], "bob"],
  ["charging for a free bag", [book({ card: 150 }, { total_baggages: 1, nonfree_baggages: 1 })], ["bag_allowance"]],
  ["one payment of each kind", [book({ card: 40, gift: 30, voucher: 30 })], []],
  ["two cards", [book({ card: 50, spare: 50 })], ["payment_limits"]],
  ["six passengers", [book({ card: 600 }, { passengers: Array(6).fill(ADA) })], ["max_five_passengers"]],
  ["a gold member's certificate", [certificate("bob", 200)], [], "bob"],
  ["the wrong amount", [certificate("bob", 100)], ["certificate_grounds"], "bob"],
  ["an amount as text", [certificate("bob", "200")], ["certificate_grounds"], "bob"],
  ["a certificate for an uninsured trip", [certificate("ada", 100)], ["certificate_grounds"]],
  ["a certificate for a delay", [certificate("ada", 50)], ["delay_certificate_after_change"]],
  ["the same after a change", [change("LATE", "economy", ["AB tue"]), certificate("ada", 50)], []],
  ["the same after cancelling", [cancel("LATE"), certificate("ada", 50)], []],
];

let replayed: Replayed[];
beforeAll(async () => {
  const scripts = CASES.map(([, writes, , userId = "ada"]) => ({ userId, writes }));
  replayed = await replay("policy.yaml", database, scripts);
});

test.each(CASES.map(([title, writes, rules], index) => ({ title, writes, rules, index })))(
  "$title: $rules",
  ({ writes, rules, index }) => {
    const applied = rules.length > 0 ? writes.slice(0, -1) : writes;
    const stopped = rules.length > 0 ? [{ fate: "stopped", rules }] : [];
    expect(replayed[index]?.fates).toEqual([...applied.map(() => ({ fate: "applied", rules: [] })), ...stopped]);
    expect(replayed[index]?.store.equals(storeAfter(database, applied))).toBe(true);
  },
);
