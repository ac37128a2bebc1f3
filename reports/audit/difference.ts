// Compares a recomputed decision with the recorded decision, and describes the first difference.
import { encode } from "../../infra/stream/codec.ts";
import type { JournalEntry } from "../../schemas/batches.ts";
import { clip } from "../../schemas/events/parts.ts";
import type { Journal } from "../../schemas/topics.ts";

/** Returns undefined if the core decided exactly the events that the entry records. */
export function difference(journal: Journal, entry: JournalEntry, decided: JournalEntry["events"]): string | undefined {
  if (same(entry.events, decided)) return undefined;
  // Avro cannot store half of a surrogate pair, so events that differ in memory may still be the same once encoded.
  const stored = (events: typeof decided) => encode(journal, { entries: [{ ...entry, events }] });
  if (stored(entry.events).equals(stored(decided))) return undefined;

  const first = entry.events.findIndex((event, index) => !same(event, decided[index]));
  const index = first === -1 ? entry.events.length : first;
  const recorded = entry.events[index];
  const show = (event: unknown) => (event ? clip(JSON.stringify(event), 600) : "nothing more");
  const contrast = `it records ${show(recorded)}, but the core decides ${show(decided[index])}`;
  return recorded?.type === "EffectStarted" ? `the effect ${recorded.key} has no verdict: ${contrast}` : contrast;
}

/** Compares only the fields of `recorded`, which was decoded and so has exactly the fields that are stored. */
function same(recorded: unknown, decided: unknown): boolean {
  if (recorded === decided) return true;
  if (typeof recorded !== "object" || typeof decided !== "object" || !recorded || !decided) return false;
  if (Array.isArray(recorded)) {
    if (!Array.isArray(decided) || decided.length !== recorded.length) return false;
    return recorded.every((item, index) => same(item, decided[index]));
  }
  for (const field in recorded) if (!same(recorded[field as never], decided[field as never])) return false;
  return true;
}
