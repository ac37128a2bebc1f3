import { InputError } from "../../schemas/errors.ts";
import { reportDocument, reportOn } from "../../sdk/runtime/reports/report.ts";
import type { CommonFlags } from "../flags/common.ts";
import { withHost } from "../process/with-log.ts";
import { type ShowFlags, show } from "./show.ts";

interface ReportFlags extends CommonFlags, ShowFlags {
  plan?: string;
  where?: string[];
  case?: string;
  passed?: string;
}

export async function runReport(flags: ReportFlags): Promise<void> {
  const where = flags.where?.map(conditionOf);
  if (flags.passed !== undefined && !/^(input|output)(\.|$)/.test(flags.passed)) {
    throw new InputError(`--passed ${flags.passed}: give input.FIELD or output.FIELD.`);
  }
  const report = await withHost(flags, "guest", (host) => reportOn(host, { ...flags, where }));
  if (report.plans.length === 0 && (flags.plan !== undefined || where)) {
    throw new InputError("No mission in this log matches --plan and --where.");
  }
  const ended = report.missions.done + report.missions.failed;
  if (ended > 0 && report.plans.every(({ passK }) => passK.length === 0)) {
    throw new InputError(`--case ${flags.case}: no mission's input has that field.`);
  }
  show(report, reportDocument(report), flags);
}

function conditionOf(text: string): [field: string, value: string] {
  const split = text.indexOf("=");
  if (split < 1) throw new InputError(`--where ${text}: give field=value.`);
  return [text.slice(0, split), text.slice(split + 1)];
}
