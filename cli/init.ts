// `pawl init`: copies the starter colony, and overwrites nothing.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { InputError, messageOf } from "../schemas/errors.ts";
import type { CommonFlags } from "./flags/common.ts";
import { print, printJson } from "./output/terminal.ts";
import { manifest, PACKAGE_FOLDER } from "./package.ts";

const COLONY_FILES = ["colony.ts", "policy.yaml", "tickets.csv"];

export function init(folder: string, { json }: CommonFlags): void {
  const taken = COLONY_FILES.filter((name) => existsSync(join(folder, name)));
  if (taken.length > 0) throw new InputError(`${folder} already has ${taken.join(", ")}. Nothing was written.`);
  const files = { ...colonyFiles(), ...projectFiles(folder) };
  const written = Object.entries(files).filter(([name]) => !existsSync(join(folder, name)));
  try {
    mkdirSync(folder, { recursive: true });
    for (const [name, text] of written) writeFileSync(join(folder, name), text, { flag: "wx" });
  } catch (error) {
    throw new InputError(`${folder}: it cannot be written: ${messageOf(error)}`);
  }
  const names = written.map(([name]) => name);
  if (json) return printJson({ folder: resolve(folder), files: names });
  print(`Wrote ${names.join(", ")} to ${folder}. In that folder:`);
  print();
  print("  pawl run colony.ts --input tickets.csv   one mission for each ticket");
  print("  pawl approvals                           what waits for you");
  print("  pawl dev colony.ts                       the same colony, with a console");
}

function colonyFiles(): Record<string, string> {
  const read = (name: string) => readFileSync(join(PACKAGE_FOLDER, "examples", "starter", name), "utf8");
  return Object.fromEntries(COLONY_FILES.map((name) => [name, read(name)]));
}

/** Pawl is on no registry, so the project depends on the copy that made it. */
function projectFiles(folder: string): Record<string, string> {
  const words = basename(resolve(folder))
    .toLowerCase()
    .match(/[a-z0-9]+/g);
  const project = {
    name: words?.join("-") ?? "colony",
    private: true,
    type: "module",
    scripts: { start: "pawl run colony.ts --input tickets.csv", dev: "pawl dev colony.ts" },
    dependencies: { pawl: `file:${PACKAGE_FOLDER}`, zod: manifest.peerDependencies.zod },
  };
  return {
    "package.json": `${JSON.stringify(project, null, 2)}\n`,
    ".gitignore": "node_modules/\n.env\npayments/\n",
  };
}
