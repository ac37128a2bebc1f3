// A folder in which a user works with shop-colony.ts.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { pawl, startPawl, tempFolder } from "../support/cli.ts";

export const SHOP = fileURLToPath(new URL("shop-colony.ts", import.meta.url));

/** `rows` are the lines of rows.csv, below the header `id,cents,memo`. */
export function openShop(rows: string[], files: Record<string, string> = {}) {
  const cwd = tempFolder({ "rows.csv": ["id,cents,memo", ...rows].join("\n"), ...files });
  const target = join(cwd, "paid.txt");
  return {
    cwd,
    pawl: (...args: string[]) => pawl(args, { cwd }),
    start: (...args: string[]) => startPawl(args, { cwd }),
    run: (...args: string[]) => pawl(["run", SHOP, "--input", "rows.csv", ...args], { cwd }),
    /** What the target received, in ascending order. */
    paid: () => {
      const lines = existsSync(target) ? readFileSync(target, "utf8").trim().split("\n") : [];
      return lines.map(Number).sort((a, b) => a - b);
    },
  };
}
