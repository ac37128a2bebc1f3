// Pawl as a product of the benchmark. With no variant it is embedded. `kafka` has one broker and all services in the
// app's process, `split` gives each service a process, and `cluster` is `kafka` on three brokers.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { open } from "pawl";
import { gatedColony, inputOf } from "./colony.ts";
import type { Product, Settings, Work } from "./contract.ts";

const SERVICES = ["orchestrator", "worker", "council", "executor", "ledger"];

/** Where the build puts the programs that this one starts. */
const beside = (name: string) => fileURLToPath(new URL(name, import.meta.url));

export function colonyOn({ request }: Pick<Work, "request">) {
  const url = `${process.env.BANK_URL}/effects`;
  return gatedColony({
    pay: (reference, payment) => request("POST", url, payment, { "idempotency-key": reference }),
    find: (reference) =>
      request("GET", `${url}/${encodeURIComponent(reference)}`).catch((error) =>
        error.status === 404 ? null : Promise.reject(error),
      ),
  });
}

/** `workUrl` is the module of `work`, for processes that must load it themselves. */
export function pawlProduct(work: Work, workUrl: string): Product {
  return {
    async servers({ variant, dir, start, until }) {
      if (!variant) return;
      const env = { XDG_CACHE_HOME: process.env.XDG_CACHE_HOME ?? join(process.env.HOME ?? "", ".cache") };
      start(process.execPath, [beside("kafka.js"), dir, variant === "cluster" ? "3" : "1"], {
        env,
        stopSignal: "SIGTERM",
      });
      await until(() => existsSync(join(dir, "kafka.json")));
    },

    async app(settings) {
      const { dir, variant, ports } = settings;
      const kafka = variant ? JSON.parse(readFileSync(join(dir, "kafka.json"), "utf8")) : {};
      if (variant === "split") await serveApart(settings, kafka, workUrl);
      const runtime = await open(colonyOn(work), { data: join(dir, "data"), remote: variant === "split", ...kafka });
      await work.serve(ports.app, async ({ id, steps }) => {
        const { status, output, reason } = await (await runtime.start(inputOf(id, steps), { id })).result();
        if (status !== "done") throw new Error(reason);
        return output;
      });
    },

    client: work.callApp,
  };
}

async function serveApart(
  { dir }: Settings,
  kafka: { brokers: string[]; registry: string },
  workUrl: string,
): Promise<void> {
  const file = join(dir, "colony.mjs");
  const imports = `import { colonyOn } from ${JSON.stringify(import.meta.url)};\nimport * as work from ${JSON.stringify(workUrl)};`;
  // Whatever ends the app's process closes this one's standard input.
  writeFileSync(
    file,
    `${imports}\nprocess.stdin.on("close", () => process.kill(process.pid, "SIGKILL")).resume();\nexport default colonyOn(work);\n`,
  );
  const flags = ["--data", join(dir, "data"), "--brokers", kafka.brokers.join(), "--registry", kafka.registry];
  const cli = fileURLToPath(new URL("dist/cli/main.js", import.meta.resolve("pawl/package.json")));
  for (const service of SERVICES) {
    const child = spawn(process.execPath, [cli, "serve", service, file, ...flags], {
      stdio: ["pipe", "pipe", "inherit"],
    });
    await once(child.stdout, "data");
  }
}
