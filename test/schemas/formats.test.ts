import { readdirSync, readFileSync } from "node:fs";
import avro from "avsc";
import { expect, test } from "vitest";
import { z } from "zod";
import { openSeal, seal } from "../../infra/stream/seal.ts";
import { avroSchemaOf, toAvro } from "../../schemas/avro.ts";
import { FORMAT_VERSION } from "../../schemas/batches.ts";
import { TOPICS } from "../../schemas/topics.ts";
import { outcomeOf, payDesk } from "../scenarios/desk.ts";
import { keyOf } from "../scenarios/wiring.ts";
import { openRig } from "../support/rig.ts";

const DROPPED_WITH_THEIR_FIELD = ["pawl.missions.NamedValue"];
const FOLDER = new URL("../../schemas/avro/", import.meta.url);
const committed = (format: string, topic: string) =>
  JSON.parse(readFileSync(new URL(`${format}/${topic}.avsc`, FOLDER), "utf8"));

/**
 * Throws unless `reader` can read all that `writer` can write. Avro's own resolution is content if one branch of a
 * union fits, so each named type is also resolved by itself.
 */
function checkReads(reader, writer): void {
  const [now, then] = [reader, writer].map((schema) => {
    const registry = {};
    avro.Type.forSchema(schema, { registry });
    return registry;
  });
  for (const [name, type] of Object.entries(then).filter(([name]) => name.includes("."))) {
    if (DROPPED_WITH_THEIR_FIELD.includes(name)) continue;
    if (!now[name]) throw new Error(`${name} is gone`);
    now[name].createResolver(type);
  }
}

test.each(TOPICS)("the committed Avro of %s is what its events give, and reads every committed format", (topic) => {
  expect(committed(`v${FORMAT_VERSION}`, topic), "run: npm run schemas").toEqual(avroSchemaOf(topic));
  for (const format of readdirSync(FOLDER).filter((name) => /^v\d+$/.test(name)))
    checkReads(avroSchemaOf(topic), committed(format, topic));
});

function votesWith(change) {
  const schema = structuredClone(avroSchemaOf("votes"));
  const events = schema.fields[0].type.items.fields.find(({ name }) => name === "event").type;
  const { fields } = events.find(({ name }) => name === "VoteCast");
  change({ events, fields, field: (name) => fields.find((each) => each.name === name) });
  return schema;
}

test.each([
  ["a new field with no default", ({ fields }) => fields.push({ name: "weight", type: "long" })],
  ["a renamed field", ({ field }) => Object.assign(field("reason"), { name: "why" })],
  ["a changed type", ({ field }) => Object.assign(field("reason"), { type: "long" })],
  ["a dropped symbol", ({ field }) => field("opinion").type.symbols.pop()],
  ["a dropped event", ({ events }) => events.pop()],
])("%s is caught as incompatible", (_what, change) => {
  const changed = votesWith(change);
  expect(() => checkReads(changed, avroSchemaOf("votes"))).toThrow(/no matching field|cannot read|is gone/);
});

test("a new nullable field is compatible, and a type with no Avro form is refused", () => {
  const added = votesWith(({ fields }) => fields.push({ name: "weight", type: ["null", "long"], default: null }));
  expect(() => checkReads(added, avroSchemaOf("votes"))).not.toThrow();
  expect(() => toAvro(z.date(), new Set())).toThrow("no Avro form");
});

test.each([
  { signer: "operator", stops: true },
  { signer: "worker", stops: false },
])("a command in a newer format from the $signer stops an old reader: $stops", async ({ signer, stops }) => {
  const { bank, colony } = payDesk({});
  const runtime = await openRig(colony, { audit: !stops, logLevel: "silent" });
  await outcomeOf(runtime, 1);
  const { host, lifetime } = runtime.rig.session;
  const address = host.hub.address("commands", 0);
  const key = (await keyOf(host, signer, signer)).signer;
  const fields = openSeal(address, runtime.world.storage.records("commands", 0).at(-1));
  const newer = seal(address, { ...fields, keyId: key.keyId, format: FORMAT_VERSION + 1 }, Buffer.from("new"), key);
  const offset = await runtime.world.storage.open("guest").append("commands", 0, newer);
  if (stops) {
    const message = new RegExp(`offset ${offset}: it is in format ${FORMAT_VERSION + 1}.*Upgrade Pawl`);
    expect((await lifetime.stopped).message).toMatch(message);
    await expect(runtime.restart()).rejects.toThrow(message);
  } else {
    await outcomeOf(runtime, 2);
    expect((await runtime.status()).setAside).toMatchObject([{ topic: "commands", offset }]);
  }
  expect(bank.amounts()).toEqual(stops ? [1] : [1, 2]);
});
