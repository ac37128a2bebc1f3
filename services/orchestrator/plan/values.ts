// Fills a step's templates from the values of the blocks around it. Evidence travels with each value.
import { keyOf } from "../../../infra/shell/table.ts";
import { InputError } from "../../../schemas/errors.ts";
import { MAX_PAYLOAD_BYTES, pack, unpackShared } from "../../../schemas/events/parts.ts";
import type { Json } from "../../../schemas/values/json.ts";
import { fill, isArtifact, member, type ValueSource } from "../../../schemas/values/template.ts";
import type { OpenBlock, OrchestratorState, StepRun, ValueWithEvidence } from "../state.ts";

const MAX_EVIDENCE = 2_000;

export const read = ({ value }: ValueWithEvidence): Json => unpackShared(value);

/** A new value, made of `parts`. */
export function derive(json: unknown, parts: ValueWithEvidence[]): ValueWithEvidence {
  const value = pack(json);
  if (Buffer.byteLength(value.text) > MAX_PAYLOAD_BYTES) {
    throw new InputError(
      `its value is over ${MAX_PAYLOAD_BYTES} bytes; return less from each step, or gather in parts`,
    );
  }
  return { value, evidence: evidenceOf(parts) };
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
  const json = fill(template, (source, number) => {
    const part = find(state, block, source, number);
    parts.push(part);
    return read(part);
  });
  return derive(json, parts);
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
    if (source === "gathered" && run) return listed([...run.findings, ...successes(run)]);
  }
  throw new InputError(`it reads ${source} ${number}, which has no value`);
}

export function successes({ results }: StepRun) {
  return results.filter(({ status }) => status === "done").sort((a, b) => a.index - b.index);
}

export const listed = (parts: ValueWithEvidence[]) => derive(parts.map(read), parts);

/** A value that the plan itself must look into. */
export function inline(sourced: ValueWithEvidence): Json {
  const json = read(sourced);
  if (isArtifact(json)) throw new InputError("it must read part of a value that is too large to keep in an event");
  return json;
}

export function lengthOf(list: ValueWithEvidence): number {
  const json = read(list);
  const length = Array.isArray(json) || isArtifact(json) ? member(json, "length") : undefined;
  if (typeof length !== "number") throw new InputError(`it needs a list, not ${list.value.text.slice(0, 60)}`);
  return length;
}

/** Text without an offset is refused, since its meaning would depend on the host's zone. */
export function timeOf(sourced: ValueWithEvidence): number {
  const json = inline(sourced);
  const zoned = typeof json === "string" && /^\d{4}-\d\d-\d\dT\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d)$/.test(json);
  const time = zoned ? Date.parse(json) : json;
  if (typeof time === "number" && Number.isInteger(time) && time > 0 && time < 8e15) return time;
  throw new InputError(`it needs a time such as 2026-06-15T09:30:00-04:00, not ${sourced.value.text.slice(0, 60)}`);
}
