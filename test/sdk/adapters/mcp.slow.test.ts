import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { mcpActions } from "pawl";
import { expect, test } from "vitest";
import { connected, FILESYSTEM } from "../../cli/mcp/gate.ts";
import { tempFolder } from "../../support/cli.ts";
import { running } from "./running.ts";

test("a server's tool is a colony's action, typed for the policy by its own schema", async () => {
  const files = tempFolder();
  const server = { command: process.execPath, args: [FILESYSTEM, files], stderr: "ignore" } as const;
  const { client } = await connected(new StdioClientTransport(server));
  const { write_file, move_file } = await mcpActions(client, {
    write_file: {},
    move_file: { errorsAreRefusals: true },
  });
  const path = join(files, "a.txt");

  const { perform } = await running(write_file, { require: [{ name: "short", check: "size(input.content) < 5" }] });
  expect((await perform({ path, content: "hi" })).effects).toMatchObject([{ receipt: { isError: false } }]);
  expect((await perform({ path, content: "too long" })).refusals).toMatchObject([{ code: "rule_failed" }]);
  const lost = { path: join(files, "no", "b.txt"), content: "" };
  expect((await perform(lost)).waiting).toMatchObject([
    { on: "unknown", reason: expect.stringMatching(/ENOENT|not exist/) },
  ]);
  expect(readFileSync(path, "utf8")).toBe("hi");

  const moved = await (await running(move_file)).perform({
    source: join(files, "none"),
    destination: join(files, "c"),
  });
  expect(moved.effects).toMatchObject([{ status: "failed", code: "target_refused" }]);
  await expect(mcpActions(client, { writefile: {} })).rejects.toThrow("no tool writefile; did you mean write_file?");
});

test("importing pawl does not load the MCP SDK", () => {
  const hook = `export function resolve(name, context, next) {
    if (name.startsWith("@modelcontextprotocol")) throw new Error("It loaded the MCP SDK.");
    return next(name, context);
  }`;
  const program = `import { register } from "node:module";
    register(${JSON.stringify(`data:text/javascript,${encodeURIComponent(hook)}`)});
    const { mcpActions } = await import(${JSON.stringify(new URL("../../../dist/sdk/index.js", import.meta.url))});
    await mcpActions({}, {}).catch((error) => console.log("On use:", error.message));`;
  const { stdout } = spawnSync(process.execPath, ["--input-type=module", "-e", program], { encoding: "utf8" });
  expect(stdout).toBe("On use: It loaded the MCP SDK.\n");
});
