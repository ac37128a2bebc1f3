// `pawl dev` and `pawl token`, as a user runs them.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatewayClient } from "../../../sdk/runtime/gateway/client.ts";
import { pawl, startPawl, tempFolder } from "../../support/cli.ts";
import { localServer } from "./local-server.ts";
import { EXAMPLE, HANGS_AFTER_PAYING, lacksPython, startPython } from "./python.ts";
import { eventually } from "./world.ts";

async function dev(cwd: string, flags: string[], env = {}) {
  const process = startPawl(["dev", join(EXAMPLE, "colony.ts"), "--as", "ann", ...flags], { cwd, env });
  const [, url, link, token] = await process.printed(/(http:\S+)\/#token=(\S+)[\s\S]+PAWL_TOKEN=(\S+)\n/);
  return { process, url, link, token, ann: gatewayClient({ url, token: link }), app: gatewayClient({ url, token }) };
}

test("pawl dev prints a link that signs in, follows pawl token, writes no token anywhere and stops in order", async () => {
  const cwd = tempFolder();
  const { process, url, link, token, ann, app } = await dev(cwd, ["--port", "0"], { PAWL_LOG_LEVEL: "trace" });
  expect(await ann.me()).toMatchObject({ name: "ann", roles: ["operator", "approver", "finance"] });
  await app.start({ id: "one", input: { orderId: "A-17" } });

  const made = (
    await pawl(["token", "create", "ben", "--role", "viewer", "--expires-in", "1d"], { cwd })
  ).stdout.trim();
  const ben = gatewayClient({ url, token: made });
  expect((await ben.missions()).missions).toMatchObject([{ id: "one", by: "dev-app" }]);
  expect((await pawl(["token", "revoke", "ben", "--json"], { cwd })).lines).toMatchObject([{ roles: ["viewer"] }]);
  await expect(ben.me()).rejects.toMatchObject({ code: "unauthenticated" });
  expect(await pawl(["token", "create", "cy", "--role", "veiwer"], { cwd })).toMatchObject({ code: 2, stdout: "" });

  await ann.events({ after: "start" }).next();
  const { code, stderr } = await process.kill("SIGTERM");
  expect(code).toBe(0);
  const files = readdirSync(cwd, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const written = stderr + files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), "latin1")).join();
  expect(written).toContain("dev-app");
  for (const secret of [link, token, made]) expect(written.includes(secret.slice(-43))).toBe(false);
});

test.skipIf(lacksPython)(
  "the Python worker outlives its own death, a killed gateway and a wait for a person",
  async () => {
    const cwd = tempFolder();
    let receiving = false;
    const hooks = await localServer(() => ({ status: receiving ? 200 : 503 }));
    const env = { PAWL_WEBHOOK: hooks.url, PAWL_WEBHOOK_SECRET: `whsec_${"A".repeat(32)}`, PAWL_LEASE_MS: "1500" };
    const { stdout } = await pawl(["token", "create", "python", "--role", "worker:support"], { cwd });
    const first = await dev(cwd, ["--port", "0"], env);

    await first.app.start({ id: "small", input: { orderId: "A-17" } });
    const doomed = startPython(["-c", HANGS_AFTER_PAYING], first.url, stdout.trim());
    const amountCents = Number((await doomed.printed(/paid (\d+)\n/))[1]);
    await doomed.kill("SIGKILL");
    startPython(["support.py"], first.url, stdout.trim());
    expect(await first.app.mission({ id: "small", waitMs: 30_000 })).toMatchObject({
      status: "done",
      output: { refundedCents: amountCents },
      effects: [{ input: { amountCents }, status: "applied" }],
      refusals: [],
    });

    await first.app.start({ id: "big", input: { orderId: "B-42" } });
    await first.app.mission({ id: "big", waitMs: 30_000, until: "waiting" });
    await first.process.kill("SIGKILL");
    receiving = true;
    const second = await dev(cwd, ["--port", new URL(first.url).port], env);
    const [{ id, input }] = (await second.ann.approvals()).approvals;
    await second.ann.approve({ id });
    expect(await second.app.mission({ id: "big", waitMs: 30_000 })).toMatchObject({
      status: "done",
      output: { refundedCents: input.amountCents },
      effects: [{ input }],
    });
    const taken = () =>
      hooks.received.filter(({ status }) => status === 200).map(({ body }) => JSON.parse(body).data.id);
    await eventually(() => expect(new Set(taken())).toEqual(new Set(["small", id, "big"])));
  },
);
