// The policy's keys that bound failure across proposals: `breakers`, `debt` and `loops`.
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import { modelName } from "../../schemas/definitions/models.ts";
import { type Containment, entry } from "../policy.ts";
import type { PolicyFile } from "./format.ts";
import { durationAt, type Place } from "./place.ts";
import { suggest } from "./suggest.ts";

const DEFAULT_REPEATS = 100;

export function readContainment(
  { breakers = {}, debt = {}, loops = {} }: PolicyFile,
  root: Place,
  catalog: Catalog,
): Containment {
  const rules: Containment["breakers"] = {};
  for (const kind of ["action", "fact", "model"] as const) {
    for (const [name, { after, coolDown }] of Object.entries(breakers[`${kind}s`] ?? {})) {
      const place = root.in("breakers", `${kind}s`, name);
      const known: Record<string, unknown> | undefined = kind === "model" ? undefined : catalog[`${kind}s`];
      if (known && !entry(known, name))
        place.report(`unknown ${kind} ${name}${suggest(name, Object.keys(known))}`, "key");
      rules[`${kind}:${known ? name : modelName(name)}`] = {
        after,
        coolDownMs: durationAt(place.in("coolDown"), coolDown),
      };
    }
  }
  const rate = debt.rate && {
    max: debt.rate.max,
    windowMs: durationAt(root.in("debt", "rate", "window"), debt.rate.window),
  };
  return {
    breakers: rules,
    debt: { mission: debt.mission ?? null, colony: debt.colony ?? null, rate: rate ?? null },
    repeats: loops.repeats ?? DEFAULT_REPEATS,
  };
}
