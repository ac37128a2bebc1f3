import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { auditLog } from "../../sdk/runtime/reports/audit.ts";
import { openSession, runtimeOf } from "../../sdk/runtime/runtime.ts";
import { httpDesk } from "./http-desk.ts";

test("case 1: after SIGKILL on the embedded log, one refund is looked up and the other is unknown", async () => {
  const data = mkdtempSync(join(tmpdir(), "pawl-killed-"));
  onTestFinished(() => rmSync(data, { recursive: true }));
  const refunds = [];
  const server = createServer(async (request, response) => {
    if (request.method === "GET")
      return response.end(JSON.stringify(refunds.find(({ path }) => path === request.url) ?? null));
    if (refunds.push({ path: request.url, ...(await json(request)) }) === 2) payer.kill("SIGKILL");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;

  const program = fileURLToPath(new URL("doomed-payer.ts", import.meta.url));
  const env = { ...process.env, JITI_ALIAS: JSON.stringify({ pawl: join(program, "../../../sdk/index.ts") }) };
  const jiti = join(program, "../../../node_modules/jiti/lib/jiti-cli.mjs");
  const payer = spawn(process.execPath, [jiti, program, data, url], { stdio: "inherit", env });
  onTestFinished(() => void payer.kill("SIGKILL"));
  expect(await once(payer, "exit")).toEqual([null, "SIGKILL"]);

  const colony = httpDesk(url);
  const session = await openSession(colony, { data });
  const runtime = runtimeOf(colony, () => session);
  onTestFinished(() => runtime.close());
  expect(await runtime.result("asked")).toMatchObject({
    status: "done",
    effects: [{ status: "applied", receipt: { account: "asked", cents: 4_000 } }],
  });
  expect(await runtime.result("blind", { until: "waiting" })).toMatchObject({ waiting: [{ on: "unknown" }] });
  expect(refunds.map(({ account }) => account).sort()).toEqual(["asked", "blind"]);
  await session.host.hub.synced();
  expect(await auditLog(session.host.hub)).toMatchObject({ ok: true, problems: [] });
}, 120_000);
