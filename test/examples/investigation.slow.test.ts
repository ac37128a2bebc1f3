import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { openTest } from "pawl/testing";
import { expect, it } from "vitest";
import { investigators } from "../../examples/investigation/colony.ts";
import { Folder } from "../../examples/investigation/folder.ts";
import { tempFolder } from "../support/cli.ts";

async function search(root) {
  const runtime = await openTest(investigators(new Folder(root)));
  const mission = await runtime.start({ phrase: "otter" });
  const { output, reason } = await mission.result();
  const records = await runtime.records(mission.id, { limit: 1_000 });
  await runtime.close();
  expect(reason).toBeUndefined();
  return { ...output, records, paths: output.found.findings.map(({ path }) => path).sort() };
}

it("finds the phrase in files of any name and encoding, in a folder longer than a page", async () => {
  const dull = Object.fromEntries(Array.from({ length: 30 }, (_, n) => [`dull-${n}.txt`, "nothing"]));
  const { paths, found, register } = await search(
    tempFolder({
      ...dull,
      "deep/100% #1.txt": "\uFEFFfirst\r\nAn Otter\r\notters",
      "wide.txt": Buffer.from("\uFEFFotter", "utf16le"),
      "binary.dat": "otter\0",
    }),
  );
  expect(paths).toEqual(["deep/100% #1.txt", "wide.txt"]);
  expect(found.findings).toContainEqual({ path: "deep/100% #1.txt", count: 2, line: 2, quote: "An Otter" });
  expect([found.stopped, register.filesRead]).toEqual(["exhausted", 33]);
});

it("reads a file once however many leads end at it, and rests each finding on that read", async () => {
  const root = tempFolder({ "a.md": "otter: [one](b.md#one), [two](b.md#two)", "b.md": "otter" });
  symlinkSync("b.md", join(root, "alias.md"));
  symlinkSync(".", join(root, "circle"));
  const { paths, register, records } = await search(root);
  expect(records.backlog.map(({ name }) => name)).toEqual(expect.arrayContaining(["alias.md", "b.md#one", "b.md#two"]));
  expect(paths).toEqual(["a.md", "b.md"]);
  expect(register).toEqual({ attempts: records.attempts.length, filesRead: 2, failures: 0 });
  const sources = records.evidence.filter(({ kind }) => kind === "claim").flatMap(({ from }) => from);
  expect(records.evidence.filter(({ id, name }) => name === "mentions" && sources.includes(id))).toHaveLength(2);
});

it("follows no link out of the folder, and leaves hidden files alone", async () => {
  const parent = tempFolder({
    "outside.md": "otter unseen",
    "inside/.hidden": "otter unseen",
    "inside/a.md": "otter [up](../outside.md) [coded](%2e%2e/outside.md) [hidden](.hidden)",
  });
  symlinkSync("../outside.md", join(parent, "inside/file-link.md"));
  symlinkSync("..", join(parent, "inside/folder-link"));
  const { paths, records } = await search(join(parent, "inside"));
  expect(paths).toEqual(["a.md"]);
  expect(records.evidence.filter(({ name, value }) => name === "place" && value.includes("off-limits"))).toHaveLength(
    5,
  );
  expect(JSON.stringify(records)).not.toContain("unseen");
});
