import { execFile, spawn } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished, test } from "vitest";
import { describeOwnKafka } from "../../support/kafka.ts";
import { record, stored } from "./contract.ts";
import { created, freshOptions, open, serverDirectory } from "./kafka-logs.ts";

function scriptInFreshDirectory() {
  const { directory, remove } = serverDirectory();
  const flags = ["--directory", directory, "--port", "0", "--registry-port", "0"];
  const run = (command: string, env = process.env) =>
    promisify(execFile)(process.execPath, ["--import", "jiti/register", "scripts/kafka/main.ts", command, ...flags], {
      env,
    });
  onTestFinished(() => run("stop").then(remove));
  return { directory, run };
}

function addressesIn(exports: string) {
  const [, broker = "", registry = ""] = /^export PAWL_BROKERS=(.+)\nexport PAWL_REGISTRY=(.+)\n$/.exec(exports) ?? [];
  return { brokers: [broker], registry };
}

describeOwnKafka("npm run kafka", () => {
  test("starts servers that outlive it, stops them, and keeps their data", { timeout: 300_000 }, async () => {
    const { run } = scriptInFreshDirectory();
    const { stdout } = await run("start");
    expect((await run("status")).stdout).toBe(stdout);
    expect((await run("start")).stdout).toBe(stdout);
    const options = freshOptions(addressesIn(stdout));
    await (await created(options)).append("missions", 0, record("kept"));

    await run("stop");
    await expect(run("status")).rejects.toMatchObject({ code: 1, stdout: "" });
    await expect(fetch(options.registry)).rejects.toThrow("fetch failed");

    const again = { ...options, ...addressesIn((await run("start")).stdout) };
    expect(await (await open(again)).read("missions", 0, 0)).toEqual([stored(0, "kept")]);
    expect(await (await fetch(`${again.registry}/subjects`)).json()).toContain(`${options.prefix}.missions-value`);
  });

  test("spares a process that has since been given a recorded pid", async () => {
    const { directory, run } = scriptInFreshDirectory();
    const bystander = spawn("sleep", ["60"]);
    onTestFinished(() => void bystander.kill());
    mkdirSync(join(directory, "broker-0"));
    writeFileSync(join(directory, "broker-0", "pid"), String(bystander.pid));
    await run("stop");
    expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
  });

  test("says so when Java is missing", async () => {
    const { directory, run } = scriptInFreshDirectory();
    await expect(run("start", { ...process.env, PATH: directory })).rejects.toThrow('there is no "java" on the PATH');
  });
});
