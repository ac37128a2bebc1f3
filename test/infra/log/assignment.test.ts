import fc from "fast-check";
import { expect, test } from "vitest";
import { assignPartitions } from "../../../infra/log/kafka/assignment.ts";

test("each partition goes to one member and the shares are even, whatever the members claim to hold", () => {
  const claims = fc.array(fc.uniqueArray(fc.nat(20)), { minLength: 1, maxLength: 8 });
  fc.assert(
    fc.property(claims, fc.integer({ min: 1, max: 16 }), (held, partitions) => {
      const members = new Map(held.map((share, index) => [`member ${index}`, share]));
      const shares = [...assignPartitions(members, partitions).values()];
      expect(shares.flat().sort((first, second) => first - second)).toEqual([...Array(partitions).keys()]);
      const sizes = shares.map((share) => share.length);
      expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThanOrEqual(1);
    }),
  );
});

test("a newcomer takes only what evens the shares", () => {
  const held = new Map(Object.entries({ newcomer: [], first: [1, 3], second: [0, 2] }));
  expect(Object.fromEntries(assignPartitions(held, 4))).toEqual({ first: [1, 3], second: [0], newcomer: [2] });
});
