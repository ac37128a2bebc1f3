// Brings a fresh clone to a built state. Plain JavaScript with no dependencies, since none may be installed yet.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("..", import.meta.url));

/** Runs a script of this repository with Node, and returns its exit code. */
export function node(script, args, cwd = ROOT) {
  return spawnSync(process.execPath, [join(ROOT, script), ...args], { cwd, stdio: "inherit" }).status ?? 1;
}

/** Installs what is missing, and builds. Returns whether that worked. */
export function setUp() {
  if (!isInstalled()) {
    console.error("Installing dependencies.");
    if (!npm("install --include=dev --ignore-scripts --no-save --no-audit --no-fund")) return false;
  }
  console.error("Building.");
  return npm("run --silent build");
}

function isInstalled() {
  const read = (path) => JSON.parse(readFileSync(join(ROOT, path), "utf8"));
  const { dependencies, devDependencies } = read("package.json");
  const locked = read("package-lock.json").packages;
  return Object.keys({ ...dependencies, ...devDependencies }).every((name) => {
    const folder = `node_modules/${name}`;
    const manifest = `${folder}/package.json`;
    return existsSync(join(ROOT, manifest)) && read(manifest).version === locked[folder]?.version;
  });
}

/** Through a shell, because npm is a batch file on Windows. Its output goes to stderr, to keep stdout for results. */
function npm(command) {
  return spawnSync(`npm ${command}`, { cwd: ROOT, shell: true, stdio: ["ignore", 2, 2] }).status === 0;
}
