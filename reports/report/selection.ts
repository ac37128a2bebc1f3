// Which missions a report covers, and how pass^k groups and scores them.
import { canonical, type Json } from "../../schemas/values/json.ts";
import { member } from "../../schemas/values/template.ts";

/** Each field is a path with dots, such as `ticket.id`. */
export interface Selection {
  /** Only the missions of the plan of this name. */
  plan?: string | undefined;
  /** Only the missions whose input has these values. */
  where?: [field: string, value: string][] | undefined;
  /** The field of the input that names the case. By default, missions with the same input are trials of one case. */
  case?: string | undefined;
  /** `input.FIELD` or `output.FIELD`. For pass^k, a mission that is done passes only if this field is true. */
  passed?: string | undefined;
}

export function fieldOf(value: Json, field: string): Json | undefined {
  return field.split(".").reduce<Json | undefined>(member, value);
}

export function isSelected({ plan, where = [] }: Selection, planName: string, input: Json): boolean {
  const matches = ([field, wanted]: [string, string]) => {
    const found = fieldOf(input, field);
    return found !== undefined && (typeof found === "string" ? found : canonical(found)) === wanted;
  };
  return (plan === undefined || plan === planName) && where.every(matches);
}
