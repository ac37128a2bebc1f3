// Adds Pawl to a copy of the peers' folder, and runs their driver.
import { execFile } from "node:child_process";
import { cpSync, existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { built } from "./build.ts";
import type { Line } from "./gated/contract.ts";

export const PAWL_VARIANTS = ["pawl", "pawl-kafka", "pawl-split", "pawl-cluster"];

/** The text of the module that a driver loads. `workUrl` is an expression. */
export function productModule(workUrl: string): string {
  return `import { pawlProduct } from ${JSON.stringify(pathToFileURL(built("product")))};
const workUrl = ${workUrl};
export const { servers, app, client } = pawlProduct(await import(workUrl), workUrl);
`;
}

export function openPeers(folder: string) {
  const driver = existsSync(join(folder, "run.mjs")) ? readFileSync(join(folder, "run.mjs"), "utf8") : "";
  const list = "const PEERS = [";
  if (!driver.includes(list))
    throw new Error(`${folder} is not the peers' folder: it has no run.mjs with a list of PEERS.`);
  const copy = mkdtempSync(join(tmpdir(), "pawl-peers-"));
  cpSync(folder, copy, { recursive: true });
  rmSync(join(copy, "run.mjs"));
  writeFileSync(join(copy, "run.mjs"), driver.replace(list, `${list}...${JSON.stringify(PAWL_VARIANTS)},`));
  writeFileSync(join(copy, "pawl.mjs"), productModule('new URL("work.mjs", import.meta.url).href'));
  return {
    measure: (peer: string, workload: string, seed: number) =>
      new Promise<Line>((resolve, reject) => {
        execFile(process.execPath, [join(copy, "run.mjs"), peer, workload, String(seed)], (_error, stdout, stderr) => {
          process.stderr.write(stderr);
          if (stdout) resolve(JSON.parse(stdout));
          else reject(new Error(`The peers' driver gave no result for ${peer} ${workload}.`));
        });
      }),
    close: () => rmSync(copy, { recursive: true }),
  };
}
