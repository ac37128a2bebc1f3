import { expect, test } from "vitest";
import { Store } from "../../../examples/airline/store.ts";
import { TOOLS } from "../../../examples/airline/tools.ts";
import { inGroundTruth, storeAfter } from "../../../examples/airline/truth.ts";
import { ADA, bags, book, cancel, certificate, change, database } from "./world.ts";

test("a booking debits a gift card, uses up a certificate, and is seen by no other episode", () => {
  const extras = { insurance: "yes", total_baggages: 2, nonfree_baggages: 1 };
  const store = storeAfter(database, [book({ gift: 40, voucher: 140 }, extras)]);
  expect(store.reservations.get("HATHAT")?.flights).toMatchObject([{ price: 100, origin: "AAA" }]);
  expect(store.users.get("ada")?.payment_methods.gift?.amount).toBe(20);
  expect(store.users.get("ada")?.payment_methods.voucher).toBeUndefined();
  expect(new Store(database).users.get("ada")?.payment_methods.gift?.amount).toBe(60);
});

test("a kept flight keeps its price, and a new cabin is charged for but not stored", () => {
  const after = (cabin: string) => storeAfter(database, [change("PLAIN", cabin, ["AB mon"])]).reservations.get("PLAIN");
  expect(after("economy")).toEqual(database.reservations.PLAIN);
  expect(after("business")).toMatchObject({ cabin: "economy", payment_history: [{ amount: 80 }, { amount: 320 }] });
});

test("cancelling twice negates the history twice", () => {
  const history = storeAfter(database, [cancel("PLAIN"), cancel("PLAIN")]).reservations.get("PLAIN")?.payment_history;
  expect(history?.map(({ amount }) => amount)).toEqual([80, -80, -80, 80]);
});

test("a fourth certificate is not added", () => {
  const three = [1, 2, 3].map((amount) => certificate("bob", amount));
  expect(storeAfter(database, [...three, certificate("bob", 4)]).equals(storeAfter(database, three))).toBe(true);
  expect(storeAfter(database, three.slice(0, 2)).equals(storeAfter(database, three))).toBe(false);
});

test.each([
  [book({ gift: 50, card: 49 }), "total price is 100, but paid 99"],
  [book({ gift: 100 }), "not enough balance in payment method gift"],
  [book({ card: 800 }, { cabin: "business", passengers: [ADA, ADA] }), "not enough seats on flight AB"],
  [change("PLAIN", "economy", ["AB late"]), "flight AB not available on date late"],
  [change("PLAIN", "economy", ["AB tue"], "voucher"), "certificate cannot be used"],
  [bags("PLAIN", 3, 2, "gift"), "gift card balance is not enough"],
  [cancel("constructor"), "reservation not found"],
])("refusal %# changes nothing", (write, why) => {
  const store = new Store(database);
  expect(() => TOOLS.find(({ name }) => name === write.name)?.apply(store, write.arguments)).toThrow(why);
  expect(store.equals(new Store(database))).toBe(true);
});

test("a ground-truth write vouches for one write, whatever the order of its items", () => {
  const [right, reordered] = [book({ gift: 50, card: 50 }), book({ card: 50, gift: 50 })];
  const detailed = book({ gift: 50, card: 50 }, { flights: [{ flight_number: "AB", date: "mon", origin: "AAA" }] });
  expect(inGroundTruth([book({ card: 100 }), reordered, right], [right])).toEqual([false, true, false]);
  expect(inGroundTruth([detailed], [right])).toEqual([true]);
});
