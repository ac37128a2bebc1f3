// The Python example, as real processes.
import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { startProgram } from "../../support/cli.ts";

export const EXAMPLE = fileURLToPath(new URL("../../../examples/python/", import.meta.url));

/** In CI nothing is skipped, so a missing Python fails there. */
export const lacksPython = !process.env.CI && spawnSync("python3", ["--version"]).status !== 0;
if (lacksPython) console.warn("python3 is not installed, so the tests of the Python worker are skipped.");

/** The example's own task, which then hangs before it hands in its result. */
export const HANGS_AFTER_PAYING = `
import os, time
from pawl_worker import Gateway
from support import support

def run(ticket, attempt):
    print("paid", support(ticket, attempt)["refundedCents"], flush=True)
    time.sleep(300)

Gateway(os.environ["PAWL_URL"], os.environ["PAWL_TOKEN"]).serve("support", run)
`;

export function startPython(args: string[], url: string, token: string) {
  const env = { PAWL_URL: url, PAWL_TOKEN: token, PYTHONDONTWRITEBYTECODE: "1", no_proxy: "*" };
  return startProgram("python3", args, { cwd: EXAMPLE, env });
}
