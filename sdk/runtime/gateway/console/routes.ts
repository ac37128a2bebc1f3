// The routes that only the console needs.

import { z } from "zod";
import { draw } from "../../../../reports/pages/charts.ts";
import { reportInThread } from "../../../../reports/report/in-thread.ts";
import { type AuditResult, CONSOLE_CONTRACTS, type DrawnReport } from "../../../../schemas/api/console.ts";
import { isoTime } from "../../../../schemas/api/time.ts";
import type { JsonSchema } from "../../../../schemas/definitions/catalog.ts";
import { describeAction } from "../../../../schemas/definitions/describing.ts";
import { pack } from "../../../../schemas/events/parts.ts";
import { ARTIFACT } from "../../../../schemas/values/template.ts";
import { jobRoutes } from "../../../../services/gateway/console/job.ts";
import { ConsoleMemory } from "../../../../services/gateway/console/memory.ts";
import { type Route, route } from "../../../../services/gateway/route.ts";
import { catalogOf } from "../../../../views/overview/state.ts";
import type { Colony } from "../../../define/colony.ts";
import { SESSION_PLAN } from "../../../define/session.ts";
import { auditLog } from "../../reports/audit.ts";
import { reportDocument } from "../../reports/report.ts";
import type { Session } from "../../session.ts";
import { find } from "../operations.ts";
import { attentionItems } from "./attention.ts";
import { previewChange } from "./change-preview.ts";
import { dependentsOf } from "./dependents.ts";
import { fateOf, progressOf } from "./mission.ts";
import { policyHistory, rulesOf } from "./policy.ts";

/** Unlike the catalog's, it keeps defaults and descriptions. */
const formSchemaOf = (input: z.ZodType) => z.toJSONSchema(input, { io: "input", unrepresentable: "any" }) as JsonSchema;

export function consoleRoutes({ client, host, lifetime }: Session, colony: Colony): Route[] {
  const { hub, artifacts } = host;
  const memory = lifetime.add(new ConsoleMemory(host));
  const isDismissed = (key: string) => memory.isDismissed(key);
  const attention = async (scopes: string[] | undefined) =>
    attentionItems(client, (row) => describeAction(colony.parts.actions, row), scopes, isDismissed);

  return [
    route("overview", CONSOLE_CONTRACTS.overview, async (_request, { caller }) => {
      // Every page asks for these counts, so no action's `describe` runs for them.
      const items = await attentionItems(client, () => "", caller.scopes, isDismissed);
      const count = (wanted: string) => items.filter(({ kind }) => kind === wanted).length;
      const actions = Object.keys(catalogOf(client.views[0])?.actions ?? {});
      return { items: items.length, approvals: count("approval"), unknown: count("unknown"), actions };
    }),
    route("attention", CONSOLE_CONTRACTS.attention, async (_request, { caller }) => ({
      items: await attention(caller.scopes),
    })),
    route("dismiss", CONSOLE_CONTRACTS.dismiss, async ({ key }, { caller }) => {
      const item = (await attention(caller.scopes)).find((each) => each.key === key);
      if (item?.kind === "failed" || item?.kind === "undo") memory.dismiss(key);
      return { decided: true };
    }),
    route("forms", CONSOLE_CONTRACTS.forms, async () => {
      await client.catchUp();
      const actions = Object.entries(catalogOf(client.views[0])?.actions ?? {});
      const plans = colony.plans.filter(({ name }) => name !== SESSION_PLAN);
      return {
        actions: actions.map(([name, { input }]) => ({ name, input })),
        plans: plans.map(({ name, input }) => ({ name, input: formSchemaOf(input) })),
      };
    }),
    route("progress", CONSOLE_CONTRACTS.progress, async ({ id }) => progressOf((await find(client, id)).row)),
    route("fate", CONSOLE_CONTRACTS.fate, async ({ id, proposal }) => fateOf(await find(client, id), proposal)),
    route("previewChange", CONSOLE_CONTRACTS.previewChange, async ({ id, proposal, input }) =>
      previewChange(client, await find(client, id), colony.parts.actions, proposal, input),
    ),
    route("dependents", CONSOLE_CONTRACTS.dependents, async ({ id, evidence }) =>
      dependentsOf(client, await find(client, id), evidence),
    ),
    route("rules", CONSOLE_CONTRACTS.rules, ({ version }) => rulesOf(client, version)),
    route("policyHistory", CONSOLE_CONTRACTS.policyHistory, () => policyHistory(client)),
    route("reconciliations", CONSOLE_CONTRACTS.reconciliations, async () => {
      await client.catchUp();
      const [view] = client.views;
      const actions = Object.keys(catalogOf(view)?.actions ?? {}).map((action) => {
        const last = view?.reconciliations.get(action);
        // A gateway that has only the action's contract cannot tell.
        const { list, effect } = colony.parts.actions.get(action) ?? {};
        const comparable = !effect || Boolean(list ?? effect.lookup);
        return { action, comparable, last: last ? { ...last, at: isoTime(last.at) } : null };
      });
      return { actions };
    }),
    route("stored", CONSOLE_CONTRACTS.stored, async ({ reference }) => ({
      value: await artifacts.load(pack({ [ARTIFACT]: reference })),
    })),
    ...jobRoutes<AuditResult>("audit", hub, memory, (onProgress) => auditLog(hub, { onProgress, signal: hub.signal })),
    ...jobRoutes<DrawnReport>("report", hub, memory, async () => {
      const { summary, sections } = reportDocument(await reportInThread(host));
      return {
        summary,
        sections: sections.map((section) => ({ ...section, charts: section.charts?.map(draw) ?? [] })),
      };
    }),
  ];
}
