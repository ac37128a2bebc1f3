// The flags that `pawl simulate` and `pawl check` share.

import type { Measured } from "../../reports/reliability/measured.ts";
import { PARAMETER_NAMES, PARAMETERS, type ReliabilityModel } from "../../reports/reliability/model.ts";
import { InputError } from "../../schemas/errors.ts";
import type { CommonFlags } from "../flags/common.ts";
import { remark } from "../output/terminal.ts";
import { withHost } from "../process/with-log.ts";

export function inRange(flag: string, value: number, least: number, most: number): number {
  if (!(value >= least && value <= most)) throw new InputError(`${flag} must be from ${least} to ${most}.`);
  return value;
}

/** Reads each `--set name=value`. */
export function givenParameters(settings: string[] = []): Partial<ReliabilityModel> {
  const given: Partial<ReliabilityModel> = {};
  for (const setting of settings) {
    const [, key, value] = /^([^=]*)=(.+)$/.exec(setting.replace(/\s/g, "")) ?? [];
    const name = PARAMETER_NAMES.find((known) => known === key);
    if (!name) throw new InputError(`--set ${setting}: give name=value, for one of ${PARAMETER_NAMES.join(", ")}.`);
    given[name] = inRange(`--set ${name}`, Number(value), 0, PARAMETERS[name].max);
  }
  return given;
}

/** The log is read only with --measured, so that a check in CI does not depend on what happens to be in the folder. */
export async function measuredRates(flags: CommonFlags & { measured?: boolean }): Promise<Measured | undefined> {
  if (!flags.measured) {
    if (!flags.json && (flags.data || flags.brokers)) remark("The log is not read. Add --measured to use its rates.");
    return undefined;
  }
  const { measureLog } = await import("../../sdk/runtime/reports/report.ts");
  const measured = await withHost(flags, "guest", (host) => measureLog(host));
  if (measured.steps.length === 0)
    throw new InputError("--measured: no attempt has ended in this log. Run the colony first.");
  return measured;
}
