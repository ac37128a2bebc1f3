// npm runs this on a git URL, before packing, and on any folder that a project links to. A copy that was installed from a
// tarball is built already, and has no source to build.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

if (existsSync("rolldown.config.mjs"))
  process.exitCode = spawnSync("npm run build", { shell: true, stdio: "inherit" }).status ?? 1;
