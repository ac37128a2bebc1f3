// The built CLI as a gate, with the official SDK's client in front of it.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished } from "vitest";
import { CLI, pawl, startProgram, tempFolder } from "../../support/cli.ts";

const pathOf = (path: string) => fileURLToPath(new URL(path, import.meta.url));
export const BANK = pathOf("programs/bank.mjs");
export const FILESYSTEM = pathOf("../../../node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

export const textOf = (result) => result.content.map(({ text }) => text).join("\n");

export async function connected(transport) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  // From here on, the client holds each result to its tool's output schema.
  const { tools } = await client.listTools();
  const call = (name: string, input = {}, options = {}) =>
    client.callTool({ name, arguments: input }, undefined, options);
  const outcomeOf = (pending) => call("pawl_result", { call: pending._meta.pawl.call, waitSeconds: 45 });
  return { client, tools, call, outcomeOf };
}

/** Starts a program that serves HTTP, and resolves with the URL that it prints. */
export async function serving(parameters: string[], cwd: string, env = {}): Promise<URL> {
  const [url] = await startProgram(process.execPath, parameters, { cwd, env }).printed(/http:\S+\/mcp/);
  return new URL(url);
}

/** A folder with a policy, a log, and `files` for the server. */
export function site(server: string, policy?: string) {
  const cwd = tempFolder();
  const files = join(cwd, "files");
  mkdirSync(files);
  if (policy) writeFileSync(join(cwd, "policy.yaml"), policy);
  const gateArguments = (...flags: string[]) => [
    "mcp",
    "--policy",
    "policy.yaml",
    ...flags,
    "--",
    process.execPath,
    server,
    files,
  ];

  async function start(...flags: string[]) {
    const env = { PAWL_LOG_LEVEL: "debug", BANK_SETTING: "1" };
    const args = [CLI, ...gateArguments(...flags)];
    const transport = new StdioClientTransport({ command: process.execPath, args, cwd, env, stderr: "ignore" });
    // The transport reports each line of stdout that is no protocol message.
    const noise = [];
    transport.onerror = (error) => noise.push(error);
    onTestFinished(() => expect(noise).toEqual([]));
    const closed = new Promise<void>((resolve) => (transport.onclose = resolve));
    const kill = () => process.kill(transport.pid, "SIGKILL") && closed;
    return { ...(await connected(transport)), kill, closed };
  }

  const paid = join(files, "payments");
  const payments = () => (existsSync(paid) ? readFileSync(paid, "utf8").trim().split("\n") : []);
  return { cwd, files, gateArguments, start, pawl: (...args: string[]) => pawl(args, { cwd }), payments };
}
