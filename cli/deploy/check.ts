import { checkDeploy } from "../../reports/deploy/check.ts";
import { counted } from "../../reports/pages/figures.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { problemsWith } from "../../sdk/runtime/client/publishing.ts";
import { checkSameColony } from "../../sdk/runtime/same-colony.ts";
import { loadColony } from "../colony-file.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson } from "../output/terminal.ts";
import { visiting } from "../process/with-log.ts";

// `pawl deploy check`.

export async function checkRelease(file: string, flags: CommonFlags): Promise<void> {
  const colony = await loadColony(file);
  const documents = policyDocuments(colony);
  const report = await visiting(flags, async ({ client, host }) => {
    await client.catchUp();
    checkSameColony(client, documents.catalog);
    const publication = { ...documents, source: "colony", replacesOperators: false, author: null } as const;
    return checkDeploy(host.hub.log, colony.parts, publication, {
      commands: client.views.map((view) => view.unread.values()),
      problems: problemsWith(client.views, publication),
    });
  });
  if (!report.ok) process.exitCode = 1;
  if (flags.json) return printJson(report);

  const open = counted(report.openMissions, "open mission");
  print(
    report.ok
      ? `This release can take over the ${open}, and every cap keeps its count.`
      : `This release is not safe to deploy as it is. The log has ${open}.`,
  );
  for (const { kind, reason, missions, examples } of report.findings) {
    print();
    print(
      kind === "policy"
        ? "The release would be refused, since its policy could miscount"
        : `${counted(missions, "mission")} would be ${kind}, such as ${examples.join(", ")}`,
    );
    print(`  ${reason}`);
  }
}
