import { expect, test, vi } from "vitest";
import { tempFolder } from "../../support/cli.ts";
import { describeKafka, freshPrefix, kafka } from "../../support/kafka.ts";
import { openShop, shipments } from "./shop.ts";

describeKafka("a consumer on Kafka", () => {
  test("copies share the partitions, and one on a new machine goes on where they stopped", async () => {
    const log = { ...kafka, prefix: freshPrefix() };
    const { shipAll } = await openShop({ ...log, partitions: 2, data: tempFolder() });
    await shipAll("before");
    const from = new Date();
    const copy = (definition) => shipments({ ...log, data: tempFolder() }, definition);
    await (await copy({ name: "timed", from })).close();
    // The second has its share only once the first has given it up.
    const copies = [await copy({ from: "end" }), await copy({ from: "end" })];

    const orders = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(orders.map((order) => shipAll(order)));
    await vi.waitFor(() => expect(copies.flatMap((each) => each.orders()).sort()).toEqual(orders), 30_000);
    const shares = copies.map(({ seen }) => [...new Set(seen.map(({ partition }) => partition))]);
    expect(shares.sort()).toEqual([[0], [1]]);

    await copies[0].catchUp();
    await copies[0].close();
    const later = ["g", "h", "i", "j"];
    await Promise.all(later.map((order) => shipAll(order)));
    await vi.waitFor(
      () => expect(copies.flatMap((each) => each.orders()).sort()).toEqual([...orders, ...later]),
      30_000,
    );
    await copies[1].catchUp();
    await copies[1].close();

    await shipAll("while down");
    expect(await (await copy({ from: "end" })).caughtUp()).toEqual(["while down"]);
    expect((await (await copy({ name: "timed" })).caughtUp()).sort()).toEqual([...orders, ...later, "while down"]);
  }, 120_000);
});
