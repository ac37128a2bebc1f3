import { mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "../docs/pages.ts";
import { tempFolder } from "./cli.ts";

/** A user's project, in which the built package is installed. */
export function projectWith(files: Record<string, string>): string {
  const compilerOptions = { strict: true, target: "ES2023", module: "NodeNext", types: ["node"], skipLibCheck: true };
  const folder = tempFolder({ ...files, "tsconfig.json": JSON.stringify({ compilerOptions }) });
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules/pawl"), "junction");
  for (const name of readdirSync(join(ROOT, "node_modules")).filter((entry) => !entry.startsWith("."))) {
    symlinkSync(join(ROOT, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  return folder;
}
