// The official SDK's client, the gate, and the reference filesystem server.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { FILESYSTEM, site, textOf } from "./gate.ts";

vi.setConfig({ testTimeout: 180_000 });

test("under the starter policy a read passes, and an edit happens once after approval, across a kill", async () => {
  const { files, gateArguments, pawl, start } = site(FILESYSTEM);
  const path = join(files, "tally.txt");
  writeFileSync(path, "tally: \n");
  const edit = { path, edits: [{ oldText: "tally: ", newText: "tally: I" }] };
  expect(await pawl(...gateArguments("--init"))).toMatchObject({ code: 0, stdout: "" });

  const first = await start();
  const read = await first.call("read_text_file", { path });
  expect(read.structuredContent).toEqual({ content: "tally: \n" });
  const pending = await first.call("edit_file", edit);
  expect(pending).toMatchObject({ isError: true, _meta: { pawl: { status: "pending" } } });
  expect(textOf(pending)).toContain(`pawl_result with {"call":"${pending._meta.pawl.call}"}`);
  expect(await first.call("edit_file", edit)).toEqual(pending);
  expect(await first.call("pawl_result", { call: pending._meta.pawl.call, waitSeconds: 0.05 })).toEqual(pending);
  await first.kill();
  expect(await pawl("approve", pending._meta.pawl.approval)).toMatchObject({ code: 0 });
  expect(readFileSync(path, "utf8")).toBe("tally: \n");

  const second = await start();
  await vi.waitFor(() => expect(readFileSync(path, "utf8")).toBe("tally: I\n"), 50_000);
  const retried = await second.call("edit_file", edit);
  expect(textOf(retried)).toMatch(/\+tally: I\n.*It was not run again/s);
  expect((await second.outcomeOf(pending)).content).toEqual([retried.content[0]]);
  expect(await second.outcomeOf(read)).toEqual(read);
  await second.client.close();

  // The client has had the outcome, so the same call is now a new one.
  const again = await (await start()).call("edit_file", edit);
  expect(again._meta.pawl.status).toBe("pending");
  expect(again._meta.pawl.approval).not.toBe(pending._meta.pawl.approval);
  expect(readFileSync(path, "utf8")).toBe("tally: I\n");
});

test("rules, facts and caps refuse with a reason, and a refused call never reaches the server", async () => {
  const { files, start } = site(
    FILESYSTEM,
    `\uFEFFreads: [read_text_file]
errorsAreRefusals: [write_file]
actions:
  write_file:
    require: [{ name: text-only, check: "input.path.endsWith('.txt')", message: Write only .txt files. }]
    caps: [{ name: bytes, sum: size(input.content), max: 10 }]
  edit_file:
    facts: { read_text_file: { path: input.path } }
    require: [{ name: unfrozen, check: "!facts.read_text_file.text.contains('FROZEN')" }]
`.replaceAll("\n", "\r\n"),
  );
  const { call } = await start();
  const [path, other] = [join(files, "a.txt"), join(files, "b.sh")];
  const refusal = async (name: string, input) => {
    const result = await call(name, input);
    expect(result).toMatchObject({ isError: true, _meta: { pawl: { status: "refused" } } });
    return textOf(result);
  };

  const missed = await call("write_file", { path: join(files, "no", "a.txt"), content: "ten bytes." });
  expect(missed._meta.pawl).toMatchObject({ status: "failed", code: "target_refused" });
  expect((await call("write_file", { path, content: "FROZEN" })).isError).toBeFalsy();
  expect(await refusal("write_file", { path, content: "thawed" })).toMatch(/cap_exceeded: bytes allows 10/);
  expect(await refusal("write_file", { path: other, content: "" })).toMatch(/rule_failed.*Write only .txt files/);
  expect(await refusal("write_file", { path })).toMatch(/invalid_input: input must have required property 'content'/);
  expect(await refusal("write_file", { path, content: "x".repeat(300_000) })).toMatch(/over the limit of 200000 bytes/);
  expect(await refusal("edit_file", { path, edits: [{ oldText: "FROZEN", newText: "" }] })).toMatch(/unfrozen/);
  expect(await refusal("move_file", { source: path, destination: other })).toMatch(/no_policy/);
  expect(await refusal("list_directory", { path: files })).toMatch(/no_policy/);
  await expect(call("format_disk")).rejects.toThrow("There is no tool format_disk");
  expect([readFileSync(path, "utf8"), existsSync(other)]).toEqual(["FROZEN", false]);

  const long = "long line\n".repeat(50_000);
  writeFileSync(path, long);
  expect(textOf(await call("read_text_file", { path })) === long).toBe(true);
  expect(await call("read_text_file", { path: other })).toMatchObject({ isError: true });
});

test("a policy that does not fit the server stops the gate, naming each place", async () => {
  const policy = "reads: [read_txt_file, write_file]\nactions:\n  write_file: { lock: input.pth }\n";
  const { gateArguments, pawl } = site(FILESYSTEM, policy);
  const { code, stdout, stderr } = await pawl(...gateArguments());
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain("policy.yaml:1:9: unknown tool read_txt_file; did you mean read_text_file?");
  expect(stderr).toContain("policy.yaml:1:24: write_file is also under actions");
  expect(stderr).toMatch(/policy.yaml:3:\d+: input has no field pth; did you mean path\?/);
});
