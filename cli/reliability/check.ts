import { checkDocument } from "../../reports/check/document.ts";
import { checkPlans } from "../../sdk/runtime/reports/reliability.ts";
import { loadColony } from "../colony-file.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print } from "../output/terminal.ts";
import { givenParameters, inRange, measuredRates } from "./settings.ts";
import { show } from "./show.ts";

interface CheckFlags extends CommonFlags {
  plan?: string;
  measured?: boolean;
  maxUnverified?: number;
  gatesAt?: number[];
  set?: string[];
  mermaid?: boolean;
}

export async function runCheck(colonyFile: string, flags: CheckFlags): Promise<void> {
  for (const place of flags.gatesAt ?? []) inRange("--gates-at", place, 1, 100);
  const given = givenParameters(flags.set);
  const checks = checkPlans(await loadColony(colonyFile), { ...flags, given, measured: await measuredRates(flags) });
  for (const [index, check] of checks.entries()) {
    if (index > 0 && !flags.json) print();
    if (!flags.mermaid || flags.json) show(check, checkDocument(check), flags);
    if (flags.json) continue;
    if (!flags.mermaid) for (const line of ["", "== Drawing, in Mermaid"]) print(line);
    for (const line of check.mermaid.split("\n")) print(line);
  }
  if (checks.some(({ ok }) => !ok)) process.exitCode = 1;
}
