import fc from "fast-check";
import { expect, test } from "vitest";
import { decode, encode } from "../../../infra/stream/codec.ts";
import { FORMAT_VERSION } from "../../../schemas/batches.ts";

test("every safe integer comes back as it was stored", () => {
  const edges = [Number.MAX_SAFE_INTEGER, Number.MIN_SAFE_INTEGER, -(2 ** 52) - 1, 2 ** 32, -(2 ** 32), -1, 0];
  const roundTrip = fc.property(fc.maxSafeInteger(), (at) => {
    const entries = [{ at, cause: null, timer: null, observed: null, events: [{ type: "Noted" as const }] }];
    expect(decode("effects", FORMAT_VERSION, encode("effects", { entries })).entries[0]?.at).toBe(at);
  });
  fc.assert(roundTrip, { seed: 1, examples: edges.map((edge) => [edge]) });
});

test.each(["keys", "proposals", "effects"] as const)("%s: a count of billions in five bytes is refused", (topic) => {
  expect(() => decode(topic, FORMAT_VERSION, Buffer.of(0xfe, 0xff, 0xff, 0xff, 0x0f))).toThrow(
    "an array is longer than its record",
  );
});
