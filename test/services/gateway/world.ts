// What `pawl dev` runs, on a real embedded log and a real loopback socket.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished, vi } from "vitest";
import type { Colony } from "../../../sdk/define/colony.ts";
import { type DevelopmentOptions, startDevelopment } from "../../../sdk/runtime/development.ts";

export function folder(): string {
  const path = mkdtempSync(join(tmpdir(), "pawl-gateway-"));
  onTestFinished(() => rmSync(path, { recursive: true, force: true }));
  return path;
}

export async function openGateway(colony: Colony, options: DevelopmentOptions = {}) {
  const data = options.data ?? folder();
  const gateway = await startDevelopment(colony, { port: 0, logLevel: "silent", ...options, data });
  onTestFinished(() => gateway.close());
  const as = (name: string, ...roles: string[]) => requester(gateway.url, gateway.token(name, roles));
  return { ...gateway, data, as, app: as("app", "starter"), admin: as("admin", "operator") };
}

/** Plain requests. A body that is text is sent as it is. */
export function requester(url: string, token: string, fetch = globalThis.fetch) {
  const authorization = `Bearer ${token}`;
  async function send(path: string, init: RequestInit) {
    const response = await fetch(url + path, init);
    const body = await response.json();
    return { status: response.status, code: body.error?.code, body, headers: response.headers };
  }
  return {
    url,
    token,
    get: (path: string) => send(path, { headers: { authorization } }),
    post: (path: string, body: unknown = {}, headers = {}) =>
      send(path, {
        method: "POST",
        headers: { authorization, "content-type": "application/json", ...headers },
        body: typeof body === "string" ? body : JSON.stringify(body),
      }),
  };
}

export type Requester = ReturnType<typeof requester>;

/** Starts a refund, and resolves with the mission once it has ended or waits. */
export async function refund(app: Requester, id: string, amountCents: number, orderId = id) {
  await app.post("/v1/missions", { id, input: { orderId, amountCents } });
  return rested(app, id, "waiting");
}

export async function rested(app: Requester, id: string, until = "ended") {
  return (await app.get(`/v1/missions/${encodeURIComponent(id)}?waitMs=30000&until=${until}`)).body;
}

export const eventually = <T>(check: () => T | Promise<T>) => vi.waitFor(check, { timeout: 40_000, interval: 20 });
