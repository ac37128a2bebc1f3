// What a log tells of reliability. It needs no colony and no private key.
import type { Host } from "../../../infra/shell/host.ts";
import type { Measured } from "../../../reports/reliability/measured.ts";
import { measure } from "../../../reports/report/measure.ts";
import { withLog } from "../../../reports/report/read.ts";
import { type Report, report } from "../../../reports/report/report.ts";
import type { Selection } from "../../../reports/report/selection.ts";

export { reportDocument } from "../../../reports/report/document/document.ts";
export type { Report, Selection };

/** Reads the whole log as it stands, in bounded memory. */
export function reportOn(host: Host, selection: Selection = {}): Promise<Report> {
  return withLog(host, selection, report);
}

/** The rates that `checkPlans` and `planExperiment` take in place of declared ones. */
export function measureLog(host: Host): Promise<Measured> {
  return withLog(host, {}, ({ scratch }) => measure(scratch));
}
