import { join } from "node:path";
import { expect, test } from "vitest";
import { gatewayClient } from "../../../sdk/runtime/gateway/client.ts";
import { Tokens } from "../../../services/gateway/auth/tokens.ts";
import { pawl, startPawl, tempFolder } from "../../support/cli.ts";
import { describeKafka, freshPrefix, kafka } from "../../support/kafka.ts";
import { localServer } from "./local-server.ts";
import { EXAMPLE, lacksPython, startPython } from "./python.ts";
import { eventually } from "./world.ts";

describeKafka("pawl serve gateway", () => {
  test.skipIf(lacksPython)(
    "in a process of its own, it carries a mission from its start through Python and a person to a webhook",
    async () => {
      const cwd = tempFolder();
      const hooks = await localServer();
      const env = {
        PAWL_BROKERS: kafka.brokers.join(),
        PAWL_REGISTRY: kafka.registry,
        PAWL_PREFIX: freshPrefix(),
        PAWL_PARTITIONS: "2",
        PAWL_WEBHOOK_SECRET: `whsec_${"A".repeat(32)}`,
      };
      const serve = (...args: string[]) => startPawl(["serve", ...args, join(EXAMPLE, "colony.ts")], { cwd, env });
      const tokens = new Tokens(join(cwd, ".pawl", "tokens"));
      const token = (name: string, ...roles: string[]) => tokens.create({ name, roles }).token;
      await serve("all").printed(/Serving/);
      const gateway = serve("gateway", "--port", "0", "--webhook", hooks.url);
      const [, url] = await gateway.printed(/at (http:\S+)\n/);
      const app = gatewayClient({ url, token: token("app", "starter") });
      const ann = gatewayClient({ url, token: token("ann", "approver", "finance") });
      startPython(["support.py"], url, token("python", "worker"));

      await app.start({ id: "big", input: { orderId: "B-42" } });
      const needed = await eventually(() => JSON.parse(hooks.received[0].body).data);
      await ann.approve({ id: needed.id });
      const seen = [];
      for await (const event of app.events({ mission: "big", after: "start" })) {
        seen.push(event);
        if (event.type === "MissionEnded") break;
      }
      expect(seen.find(({ type }) => type === "ConsentGiven").data.by).toBe("ann");
      expect(await app.mission({ id: "big" })).toMatchObject({ status: "done", effects: [{ input: needed.input }] });
      await eventually(() => expect(hooks.received.at(-1).body).toContain("mission.ended"));
      expect(await gateway.kill("SIGTERM")).toMatchObject({ code: 0 });
      expect(await pawl(["audit"], { cwd, env })).toMatchObject({ code: 0 });
    },
    180_000,
  );
});
