import { type Command, InvalidArgumentError } from "commander";
import { InputError } from "../../schemas/errors.ts";
import { DAY_MS, MINUTE_MS, parseDuration } from "../../schemas/values/duration.ts";
import { type CommonFlags, command, logOptions, wholeNumber } from "../flags/common.ts";
import type { ServerAddress } from "../mcp/upstream.ts";
import { remark } from "../output/terminal.ts";

interface McpFlags extends CommonFlags {
  policy: string;
  init?: boolean;
  url?: string;
  listen?: number;
  timeout?: number;
}

const SHORTEST_TOKEN = 16;

export function addMcpCommands(program: Command): void {
  command(program, "mcp [server...]", "stand between an MCP client and a server, and hold its tools to a policy")
    .usage("--policy <file> [options] -- <server command>")
    .requiredOption("--policy <file>", "which tools are reads, and the rules for the others")
    .option("--init", "write a starter policy from the server's tools, and exit")
    .option("--url <url>", "reach the server by streamable HTTP, with PAWL_MCP_SERVER_TOKEN if it is set")
    .option("--listen <port>", "serve streamable HTTP on 127.0.0.1, to the holder of PAWL_MCP_TOKEN", wholeNumber)
    .option("--timeout <duration>", "how long a tool may take (default: 5m)", duration)
    .action(mcp);
}

async function mcp(server: string[], flags: McpFlags): Promise<void> {
  const { policy, init, listen, timeout: timeoutMs = 5 * MINUTE_MS } = flags;
  const address = addressOf(server, flags.url);
  const http = listen === undefined || init ? undefined : listening(listen);
  const upstream = await (await import("../mcp/upstream.ts")).connectUpstream(address);
  try {
    if (init) return remark((await import("../mcp/starter.ts")).writeStarter(policy, upstream.tools));
    await (await import("../mcp/gate.ts")).runGate(upstream, { policy, timeoutMs, http, log: logOptions(flags) });
  } finally {
    await upstream.client.close();
  }
}

function addressOf([program, ...args]: string[], url: string | undefined): ServerAddress {
  if (program !== undefined && url === undefined) return { command: program, args };
  if (program !== undefined || url === undefined) {
    throw new InputError("Name the server in one way: its command after --, or --url.");
  }
  const parsed = /^https?:\/\//.test(url) && URL.canParse(url) ? new URL(url) : undefined;
  if (!parsed || parsed.username || parsed.password) {
    throw new InputError("--url must be an http or https URL with no user or password. Use PAWL_MCP_SERVER_TOKEN.");
  }
  return { url: parsed, token: process.env.PAWL_MCP_SERVER_TOKEN?.trim() };
}

function listening(port: number) {
  if (port > 65_535) throw new InputError(`--listen takes a port up to 65535, not ${port}.`);
  const token = process.env.PAWL_MCP_TOKEN?.trim() ?? "";
  if (token.length >= SHORTEST_TOKEN) return { port, token };
  throw new InputError(`--listen needs a secret of ${SHORTEST_TOKEN} characters or more in PAWL_MCP_TOKEN.`);
}

function duration(text: string): number {
  const durationMs = parseDuration(text);
  if (durationMs && durationMs <= DAY_MS) return durationMs;
  throw new InvalidArgumentError("Give a duration of up to a day, such as 30s or 5m.");
}
