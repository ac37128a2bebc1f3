import { counted, figure } from "../../reports/pages/figures.ts";
import type { Client } from "../../sdk/runtime/client/client.ts";
import { type Status, statusOf } from "../../sdk/runtime/client/status.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson, printTable } from "../output/terminal.ts";

const MAX_ROWS = 20;

export async function showStatus(client: Client, { json }: CommonFlags): Promise<void> {
  const status = await statusOf(client);
  if (json) return printJson(status);
  const { policy, missions, proposals, queuedCommands, withoutWorkers, turnedAway } = status;
  printTable([
    ["Log", client.host.hub.log.location],
    ["Policy", policy ?? "none, so nothing is allowed"],
    ...(status.clock ? [["Stopped", status.clock]] : []),
    ["Missions", totals(missions)],
    ["Proposals", totals(proposals)],
    ...(queuedCommands > 0 ? [["Queued", `${counted(queuedCommands, "command")} that no council has read yet`]] : []),
    ...(withoutWorkers.length > 0
      ? [["No worker", `in partition ${withoutWorkers.join(", ")}, whose tasks wait. See --worker-partitions`]]
      : []),
    ...(turnedAway > 0 ? [["Turned away", counted(turnedAway, "input")]] : []),
  ]);
  section("Paused", status.pauses, ({ kind, name, by, reason }) => [`${kind} ${name}`.trim(), `by ${by}`, reason]);
  section(
    "Held: deploy a release that can take them, or use pawl release or pawl cancel",
    status.held,
    ({ mission, reason }) => [mission, reason],
  );
  section(
    "Waiting",
    status.waiting.filter(({ on }) => on !== "release" && on !== "retry"),
    ({ mission, id, on, reason, until }) => [mission, id ?? "", on, until ? `${reason}, until ${until}` : reason],
  );
  section("Delayed", status.delayed, ({ mission, id, on, reason, until }) => [
    mission,
    id ?? "",
    on,
    until ? `${reason}; goes on at ${until}` : reason,
  ]);
  section("Locks", status.locks, ({ name, heldBy, queued }) => [name, `held by ${heldBy}`, `${queued.length} queued`]);
  debtSections(status);
  section("Findings", status.findings, ({ kind, action, key, detail }) => [kind, action, key, detail]);
  section("Set aside", status.setAside, ({ topic, partition, offset, reason }) => [
    `${topic}[${partition}] offset ${offset}`,
    reason,
  ]);
}

export async function showDebt(client: Client, { json }: CommonFlags): Promise<void> {
  const { debts, halts, breakers } = await statusOf(client);
  if (json) return printJson({ debts, halts, breakers });
  const units = debts.reduce((sum, debt) => sum + debt.units, 0);
  print(`${counted(units, "unit")} of debt.${units > 0 ? " Once a cause is mended: pawl fix CAUSE --note TEXT" : ""}`);
  debtSections({ debts, halts, breakers });
}

function debtSections({ debts, halts, breakers }: Pick<Status, "debts" | "halts" | "breakers">): void {
  section("Debt", debts, ({ cause, units, reason, onTrial }) => [
    cause,
    `${units}${onTrial ? ", its fix is on trial" : ""}`,
    reason,
  ]);
  section("Halted", halts, ({ mission, reason }) => [mission ?? "new missions", reason]);
  section("Open breakers", breakers, ({ breaker, until, reason }) => [breaker, `until ${until}`, reason]);
}

function totals(counts: Record<string, number>): string {
  return Object.entries(counts)
    .map(([name, count]) => `${figure(count)} ${name}`)
    .join(", ");
}

function section<Item>(title: string, items: Item[], cells: (item: Item) => string[]): void {
  if (items.length === 0) return;
  print();
  print(title);
  printTable(items.slice(0, MAX_ROWS).map(cells), "  ");
  if (items.length > MAX_ROWS) print("  and more: see --json");
}
