import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { securityOptions } from "../../cli/flags/security.ts";
import manifest from "../../package.json" with { type: "json" };
import { pawl, tempFolder } from "../support/cli.ts";
import { SHOP } from "./shop.ts";

afterEach(() => vi.unstubAllEnvs());

test("--version prints the package's version", async () => {
  expect(await pawl(["--version"])).toMatchObject({ code: 0, stdout: `${manifest.version}\n` });
});

test.for([
  [["rnu"], "Did you mean run?"],
  [["status"], "There is no Pawl log in"],
  [["run", SHOP], "There is no Pawl log in"],
  [["run", "absent.ts"], "absent.ts: there is no such file"],
  [["run", SHOP, "--plan", "thrice"], "The colony has: once, twice"],
  [["run", SHOP, "--remote"], "--remote needs Kafka"],
  [["run", SHOP, "--concurrency", "many"], "Give a whole number"],
  [["serve", "council", SHOP], "only on Kafka"],
  [["serve", "counsel", SHOP], "council"],
  [["change", "0-1-1", '{"cents":1,"cents":2}'], "given twice"],
  [["keys", "add", "../root"], "cannot name a key"],
  [["acls", "council"], "SERVICE=USER"],
] as const)("bad usage exits with 2, says why and writes nothing: %j", async ([args, cause]) => {
  const cwd = tempFolder();
  const { code, stdout, stderr } = await pawl([...args], { cwd, env: { PAWL_BROKERS: "" } });
  expect({ code, stdout }).toEqual({ code: 2, stdout: "" });
  expect(stderr).toContain(cause);
  expect(stderr).not.toContain("    at ");
  expect(readdirSync(cwd, { recursive: true }).filter((name) => name !== ".pawl")).toEqual([]);
});

test("a variable that is set to nothing is not set", async () => {
  const env = { PAWL_CONCURRENCY: "", PAWL_LEASE_MS: "", PAWL_PARTITIONS: "", PAWL_PORT: "", PAWL_MONITOR_PORT: "" };
  const { stderr } = await pawl(["serve", "all", "absent.ts"], { cwd: tempFolder(), env });
  expect(stderr).toContain("absent.ts: there is no such file");
});

test("a password comes from a file, however it was saved, or else from its variable", () => {
  vi.stubEnv("PAWL_SASL_PASSWORD", "from the variable");
  vi.stubEnv("PAWL_REGISTRY_PASSWORD", "from the variable");
  const saslPasswordFile = join(tempFolder({ secret: "\ufeff from the file \r\n" }), "secret");
  const flags = { saslMechanism: "SCRAM-SHA-512", saslUsername: "kafka", saslPasswordFile, registryUsername: "avro" };
  expect(securityOptions({ ...flags, tls: true })).toEqual({
    ssl: true,
    sasl: { mechanism: "scram-sha-512", username: "kafka", password: " from the file " },
    registryAuth: { username: "avro", password: "from the variable" },
  });
});

test("half a login or a wrong certificate is refused, and never falls back to no security", () => {
  const folder = tempFolder({ text: "secret", pem: "-----BEGIN CERTIFICATE-----\n" });
  const [text, pem] = [join(folder, "text"), join(folder, "pem")];
  expect(() => securityOptions({ saslMechanism: "plain" })).toThrow("needs --sasl-username");
  expect(() => securityOptions({ saslUsername: "kafka" })).toThrow("PAWL_SASL_PASSWORD");
  expect(() => securityOptions({ saslUsername: "kafka", saslPasswordFile: text })).toThrow("Give --sasl-mechanism");
  expect(() => securityOptions({ registryPasswordFile: text })).toThrow("no --registry-username");
  expect(() => securityOptions({ tlsCert: pem })).toThrow("go together");
  expect(() => securityOptions({ tlsCert: pem, tlsKey: pem })).toThrow("not a certificate and its key");
  expect(() => securityOptions({ tlsCa: text })).toThrow("not in PEM format");
  expect(() => securityOptions({ tlsCa: join(folder, "absent") })).toThrow("cannot be read");
});
