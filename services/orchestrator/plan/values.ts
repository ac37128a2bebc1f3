// Fills a step's templates from the values of the blocks around it. Evidence travels with each value.

import { hasReferences } from "../../../infra/shell/large-values.ts";
import { keyOf } from "../../../infra/shell/table.ts";
import { InputError } from "../../../schemas/errors.ts";
import { MAX_PAYLOAD_BYTES, unpackShared } from "../../../schemas/events/parts.ts";
import type { Json } from "../../../schemas/values/json.ts";
import type { Lookup } from "../../../schemas/values/template.ts";
import { fill, type ValueSource } from "../../../schemas/values/template.ts";
import type { OpenBlock, OrchestratorState, StepRun, ValueWithEvidence } from "../state.ts";

const MAX_EVIDENCE = 2_000;

export const read = ({ value }: ValueWithEvidence): Json => unpackShared(value);

/** A new value, made of `parts`. */
export function derive(state: OrchestratorState, json: unknown, parts: ValueWithEvidence[]): ValueWithEvidence {
  return { value: state.values.store(json), evidence: evidenceOf(parts) };
}

export function evidenceOf(parts: ValueWithEvidence[]): string[] {
  if (parts.every(({ evidence }) => evidence.length === 0)) return [];
  const ids = new Set(parts.flatMap(({ evidence }) => evidence));
  for (const id of parts.flatMap(({ implies }) => implies ?? [])) ids.delete(id);
  if (ids.size > MAX_EVIDENCE) throw new InputError(`its value rests on over ${MAX_EVIDENCE} pieces of evidence`);
  return [...ids];
}

export function resolve(state: OrchestratorState, block: OpenBlock, template: Json): ValueWithEvidence {
  const parts: ValueWithEvidence[] = [];
  const lookup: Lookup = (source, number) => {
    const part = find(state, block, source, number);
    parts.push(part);
    return read(part);
  };
  return derive(state, fill(template, lookup, state.values.member), parts);
}

/** The block, and then each that it is within. */
export function outward(state: OrchestratorState, innermost: OpenBlock): OpenBlock[] {
  const blocks = [innermost];
  for (const { mission, parent } of blocks) if (parent) blocks.push(state.blocks.must(keyOf(mission, parent.path)));
  return blocks;
}

function find(state: OrchestratorState, innermost: OpenBlock, source: ValueSource, number: number): ValueWithEvidence {
  for (const block of outward(state, innermost)) {
    const [output, run] = [block.outputs[number], block.runs[number]];
    if (source === "block" && block.number === number) return block.argument;
    if (source === "step" && output) return output;
    if (source === "gathered" && run) return listed(state, [...run.findings, ...successes(run)]);
  }
  throw new InputError(`it reads ${source} ${number}, which has no value`);
}

export function successes({ results }: StepRun) {
  return results.filter(({ status }) => status === "done").sort((a, b) => a.index - b.index);
}

export const listed = (state: OrchestratorState, parts: ValueWithEvidence[]) => derive(state, parts.map(read), parts);

/** A value that the plan itself must look into, whole. */
export function inline(state: OrchestratorState, sourced: ValueWithEvidence): Json {
  if (!hasReferences(sourced.value)) return read(sourced);
  const json = state.values.inflate(read(sourced));
  if (Buffer.byteLength(JSON.stringify(json)) > MAX_PAYLOAD_BYTES)
    throw new InputError(`it must read the whole of a value that is over ${MAX_PAYLOAD_BYTES} bytes`);
  return json;
}

export function lengthOf(state: OrchestratorState, list: ValueWithEvidence): number {
  const items = state.values.open(read(list));
  if (!Array.isArray(items)) throw new InputError(`it needs a list, not ${list.value.text.slice(0, 60)}`);
  return items.length;
}

/** Text without an offset is refused, since its meaning would depend on the host's zone. */
export function timeOf(state: OrchestratorState, sourced: ValueWithEvidence): number {
  const json = inline(state, sourced);
  const zoned = typeof json === "string" && /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/.test(json);
  const time = zoned ? Date.parse(json) : json;
  if (typeof time === "number" && Number.isInteger(time) && time > 0 && time < 8e15) return time;
  throw new InputError(`it needs a time such as 2026-06-15T09:30:00-04:00, not ${sourced.value.text.slice(0, 60)}`);
}
