// The kinds of value that several keys take.
import { z } from "zod";
import { parseDuration } from "../../schemas/values/duration.ts";
import type { PolicyLocation } from "./location.ts";

/** A CEL expression as YAML reads it. `max: 100` and `when: true` are expressions too. */
export type WrittenCel = string | number | boolean;

export const cel = (description: string) =>
  z.union([z.string(), z.number(), z.boolean()]).describe(`${description} (CEL)`);
export const celOrList = (description: string) =>
  z.union([z.string(), z.number(), z.array(cel("One expression")).min(1)]).describe(`${description} (CEL, or a list)`);
export const duration = (description: string) =>
  z.string().describe(`${description} A duration such as 30s, 1h30m or 2d.`);
export const names = (description: string) => z.array(z.string()).describe(description).optional();
export const name = z.string().min(1).describe("Names it in refusals. Unique among the rules and caps of one action.");
export const zone = z.string().describe("An IANA time zone, such as America/New_York.");

/** A positive duration in milliseconds. */
export function durationAt(place: PolicyLocation, text: string): number {
  const ms = parseDuration(text);
  if (!ms) place.report(`"${text}" is not a duration above zero, such as 30s, 1h30m or 2d`);
  return ms ?? 0;
}
