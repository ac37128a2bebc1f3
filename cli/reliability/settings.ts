// Checks the numbers that the simulator and the plan check are given.
import { InputError } from "../../schemas/errors.ts";
import { type Model, PARAMETER_NAMES, PARAMETERS } from "../../services/ledger/reliability/model.ts";

export function within(flag: string, value: number, least: number, most: number): number {
  if (!(value >= least && value <= most)) throw new InputError(`${flag} must be from ${least} to ${most}.`);
  return value;
}

/** Reads each `--set name=value`. */
export function givenParameters(settings: string[] = []): Partial<Model> {
  const given: Partial<Model> = {};
  for (const setting of settings) {
    const [, key, value] = /^([^=]*)=(.+)$/.exec(setting.replace(/\s/g, "")) ?? [];
    const name = PARAMETER_NAMES.find((known) => known === key);
    if (!name) throw new InputError(`--set ${setting}: give name=value, for one of ${PARAMETER_NAMES.join(", ")}.`);
    given[name] = within(`--set ${name}`, Number(value), 0, PARAMETERS[name].max);
  }
  return given;
}
