// Which mission a tool call is. MCP gives a call no lasting id, so a call that is identical to one whose outcome the
// client has not had is taken for a retry, and joins it. Once the client has the outcome, the same call is a new one.

import { randomUUID } from "node:crypto";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { Checkpoints } from "../../infra/shell/checkpoints.ts";
import type { Running } from "../../infra/shell/running.ts";
import type { Table } from "../../infra/shell/table.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical } from "../../schemas/values/json.ts";
import { policyName } from "../../sdk/adapters/mcp/tools.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { describe } from "../../sdk/runtime/client/results.ts";
import { Starter } from "../../sdk/runtime/client/starting.ts";
import { waitsOf } from "../../views/overview/waiting.ts";
import { answerOf, REPEATED, withNote } from "./answers.ts";
import type { GateColony, McpCall } from "./colony.ts";

/** Under the minute after which the official SDK's client gives up. */
export const PATIENCE_MS = 45_000;
const ANEW = "To run it anew, call once more.";

export class Calls implements Running {
  readonly ready = Promise.resolve();
  readonly #client: Client;
  readonly #starter: Starter;
  readonly #results: GateColony["results"];
  /** For each series of identical calls, the last whose outcome the client has had. Losing it repeats no effect. */
  readonly #told: Table<number>;
  readonly #checkpoints: Checkpoints;
  readonly #starting = new Map<string, Promise<unknown>>();

  constructor(client: Client, { colony, results }: GateColony) {
    const store = client.host.openStore("mcp-calls", 1);
    this.#client = client;
    this.#results = results;
    this.#starter = new Starter(client, colony);
    this.#told = store.paged("told");
    this.#checkpoints = new Checkpoints(client.host.hub, { store }, async () => true);
  }

  /** `gone` aborts if the client stops waiting. The call goes on. */
  async make(call: McpCall, key: string | undefined, gone: AbortSignal): Promise<CallToolResult> {
    const id = call.schema === null ? `${policyName({ name: call.tool })}:${randomUUID()}` : this.#idOf(call, key);
    const repeated = this.#exists(id);
    // A key that is used again with other arguments is refused here.
    if (!repeated || key !== undefined) {
      const starting = this.#starter.start(call, { id });
      this.#starting.set(
        id,
        starting.finally(() => this.#starting.delete(id)),
      );
    }
    await this.#starting.get(id);
    const { answer, ended } = await this.#outcome(id, 0, gone);
    return repeated && ended ? withNote(answer, key === undefined ? `${REPEATED} ${ANEW}` : REPEATED) : answer;
  }

  /** Never causes anything. Waits up to `waitMs` for a person. */
  async result(id: string, waitMs: number, gone: AbortSignal): Promise<CallToolResult> {
    return (await this.#outcome(id, waitMs, gone)).answer;
  }

  finish(): Promise<void> {
    return this.#checkpoints.finish();
  }

  close(): void {
    this.#checkpoints.close();
  }

  #idOf({ tool, arguments: input }: McpCall, key: string | undefined): string {
    if (key !== undefined) return `key:${digest(key, 32)}`;
    const series = `${policyName({ name: tool })}:${digest(canonical(input), 24)}`;
    let number = (this.#told.get(series) ?? 0) + 1;
    while (this.#exists(`${series}:${number + 1}`)) number++;
    return `${series}:${number}`;
  }

  #exists(id: string): boolean {
    return this.#starting.has(id) || this.#client.find(id) !== undefined;
  }

  async #outcome(id: string, waitMs: number, gone: AbortSignal) {
    const client = this.#client;
    const { view } = await client.mustFind(id);
    const ended = () => view.missions.must(id).ended;
    const waits = () =>
      view.unread.count() === 0 ? waitsOf(view, view.missions.must(id), client.host.hub.clock.now()) : [];
    const giveUpAt = Date.now() + PATIENCE_MS;
    // An approval may be in the log already, and not yet in the view.
    await client.catchUp();
    if (waitMs > 0) await this.#until(id, ended, waitMs);
    await this.#until(id, () => ended() || waits().length > 0, giveUpAt - Date.now());

    const mission = await describe(client, await client.mustFind(id), waits());
    const sentAs = mission.effects.at(-1)?.key ?? id;
    const outcome = { answer: answerOf(mission, this.#results.get(sentAs)), ended: mission.status !== "waiting" };
    if (outcome.ended && !gone.aborted) {
      this.#noteTold(id);
      this.#results.delete(sentAs);
    }
    return outcome;
  }

  async #until(id: string, holds: () => boolean, limitMs: number): Promise<void> {
    const late = new AbortController();
    const cancel = this.#client.host.hub.clock.after(limitMs, () => late.abort());
    await this.#client.until(id, holds, late.signal).finally(cancel);
  }

  #noteTold(id: string): void {
    const [, series, number] = /^(.+:.+):(\d+)$/.exec(id) ?? [];
    if (!series || Number(number) <= (this.#told.get(series) ?? 0)) return;
    this.#told.set(series, Number(number));
    this.#checkpoints.changed();
  }
}
