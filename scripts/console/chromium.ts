// Starts the machine's own Chromium, headless, and with no traffic of its own.
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];
const QUIET = ["background-networking", "component-update", "sync", "quic", "gpu"].map((name) => `--disable-${name}`);

export const NO_CHROMIUM = "No Chromium was found. Put one on PATH, or give its path as CHROMIUM.";

export function findChromium(): string | undefined {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => NAMES.map((name) => join(folder, name)));
  return process.env.CHROMIUM || onPath.find((path) => existsSync(path));
}

export async function launchChromium(): Promise<Browser> {
  const executablePath = findChromium();
  if (!executablePath) throw new Error(NO_CHROMIUM);
  return chromium.launch({ executablePath, headless: true, args: ["--no-first-run", ...QUIET] });
}
