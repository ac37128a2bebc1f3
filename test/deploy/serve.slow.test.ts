import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gatewayClient } from "../../sdk/runtime/gateway/client.ts";
import { Tokens } from "../../services/gateway/auth/tokens.ts";
import { SHOP } from "../cli/shop.ts";
import { pawl, startPawl, tempFolder } from "../support/cli.ts";
import { probe, SLOWLY, scrape, startCollector } from "./probing.ts";

const NO_OTEL = { OTEL_EXPORTER_OTLP_ENDPOINT: "", OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: "" };

test("a served colony answers probes, reports what waits, and records a call that is in flight at SIGTERM", async () => {
  const cwd = tempFolder();
  const collector = await startCollector();
  const env = {
    ...NO_OTEL,
    OTEL_EXPORTER_OTLP_ENDPOINT: collector.url,
    OTEL_EXPORTER_OTLP_PROTOCOL: "http/json",
    OTEL_SERVICE_NAME: "till",
  };
  const { token } = new Tokens(join(cwd, ".pawl", "tokens")).create({ name: "app", roles: ["starter"] });
  const server = startPawl(["serve", "all,gateway", SHOP, "--port", "0", "--monitor-port", "0", "--json"], {
    cwd,
    env,
  });
  const { url, monitor } = JSON.parse((await server.printed(/^{.*}$/m))[0]);
  expect(monitor).toMatch(/^http:\/\/127\.0\.0\.1:/);
  await expect.poll(() => probe(`${monitor}/ready`), SLOWLY).toEqual({ status: 200, ok: true });
  expect(await probe(`${monitor}/other`)).toMatchObject({ status: 404 });

  const app = gatewayClient({ url, token });
  await app.start({ id: "paid", input: { cents: 1 } });
  await app.start({ id: "refused", input: { cents: 0 } });
  await app.start({ id: "lost", input: { cents: 2, memo: "lost" } });
  await app.start({ id: "large", input: { cents: 5_000 } });
  await app.start({ id: "indebted", plan: "haggle", input: { cents: 3 } });
  await expect
    .poll(() => scrape(monitor), SLOWLY)
    .toMatchObject({
      pawl_ready: 1,
      'pawl_lag_records{reader="effects",topic="verdicts",partition="0"}': 0,
      'pawl_verdicts_total{verdict="approved"}': 2,
      'pawl_verdicts_total{verdict="refused"}': 1,
      'pawl_effects_total{outcome="applied"}': 1,
      'pawl_effects_total{outcome="failed"}': 0,
      'pawl_missions_ended_total{status="done"}': 2,
      'pawl_proposals_waiting{on="person"}': 1,
      pawl_missions_open: 3,
      pawl_effects_unknown: 1,
      pawl_debt_units: 1,
    });

  await app.start({ id: "slow", input: { cents: 4, memo: "slow" } });
  await server.printed(/paying slowly/);
  const ending = server.kill("SIGTERM");
  await expect.poll(() => probe(`${monitor}/ready`), SLOWLY).toEqual({ status: 503, ok: false, reason: "stopping" });
  expect(await probe(`${monitor}/health`)).toEqual({ status: 200, ok: true });
  writeFileSync(join(cwd, "release"), "");
  expect(await ending).toMatchObject({ code: 0 });

  const story = (await pawl(["explain", "slow", "--json"], { cwd })).stdout;
  expect(story).toContain("EffectApplied");
  expect(story).not.toContain("EffectDoubted");
  const sent = collector.received.flatMap(({ body }) => JSON.parse(body.toString()).resourceSpans);
  expect(sent[0].resource.attributes).toContainEqual({ key: "service.name", value: { stringValue: "till" } });
  const names = sent.flatMap(({ scopeSpans }) => scopeSpans[0].spans).map(({ name }) => name);
  expect(names.filter((name) => name === "effect pay")).toHaveLength(2);
});

test("with monitoring off, none of its packages is loaded", async () => {
  const listing = 'process.on("exit", () => require("fs").writeFileSync("loaded", Object.keys(require.cache).join()));';
  const cwd = tempFolder({ "listing.cjs": listing });
  const env = { ...NO_OTEL, PAWL_MONITOR_PORT: "", NODE_OPTIONS: "--require ./listing.cjs" };
  const server = startPawl(["serve", "all", SHOP], { cwd, env });
  await server.printed(/^Serving/);
  await server.kill("SIGTERM");
  const loaded = readFileSync(join(cwd, "loaded"), "utf8");
  expect(loaded).toContain("pino");
  expect(loaded).not.toMatch(/prom-client|opentelemetry/);
});

test("a port that is taken, or a collector that cannot be spoken to, is named at the start", async () => {
  const collector = await startCollector();
  const serve = (env: object, ...args: string[]) =>
    pawl(["serve", "all", SHOP, ...args], { cwd: tempFolder(), env: { ...NO_OTEL, ...env } });
  const [taken, grpc, bare] = await Promise.all([
    serve({}, "--monitor-port", String(collector.port)),
    serve({ OTEL_EXPORTER_OTLP_ENDPOINT: collector.url, OTEL_EXPORTER_OTLP_PROTOCOL: "grpc" }),
    serve({ OTEL_EXPORTER_OTLP_ENDPOINT: `127.0.0.1:${collector.port}` }),
  ]);
  expect(taken).toMatchObject({ code: 2, stderr: expect.stringContaining("See --monitor-port") });
  expect(grpc).toMatchObject({ code: 2, stderr: expect.stringContaining("OTEL_EXPORTER_OTLP_PROTOCOL is grpc") });
  expect(bare).toMatchObject({ code: 2, stderr: expect.stringContaining("OTEL_EXPORTER_OTLP_ENDPOINT must be a URL") });
});
