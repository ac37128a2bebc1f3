// `explore`: each round takes a lead that no other has, and may add more. The search stops once it stops paying.
import { z } from "zod";
import { LeadSuggestion, type StepOf } from "../../../schemas/definitions/plan.ts";
import { InputError } from "../../../schemas/errors.ts";
import type { Lead, MissionEvent } from "../../../schemas/events/missions.ts";
import { pack } from "../../../schemas/events/parts.ts";
import type { Json } from "../../../schemas/values/json.ts";
import { validate } from "../../../schemas/values/validation.ts";
import type { StepRun } from "../state.ts";
import {
  blockOpened,
  done,
  type Move,
  NOTHING,
  nameAt,
  type StepInstance,
  stepBegan,
  stepEnded,
} from "./step-instance.ts";
import { derive, inline, read, resolve } from "./values.ts";

type Search = StepInstance<StepOf<"explore">>;

const MAX_LEADS = 20_000;
const Suggestions = z.array(LeadSuggestion).max(1_000);
const Report = z.object({ findings: z.array(z.unknown()).default([]), leads: Suggestions.default([]) });

export function beginSearch(instance: Search): MissionEvent[] {
  const given = resolve(instance.state, instance.block, instance.step.leads);
  const leads = merged([], fitted(Suggestions, inline(instance.state, given), "its first leads"));
  return [stepBegan(instance, NOTHING), backlogChanged(instance, leads)];
}

export function continueSearch(instance: Search, run: StepRun): Move | undefined {
  const { concurrency, block } = instance.step;
  const [finished] = run.results;
  if (finished) return () => [absorb(instance, run, finished)];

  const statusOf = new Map(run.leads.map(({ name, status }) => [name, status]));
  const waiting = run.leads.filter(({ status }) => status === "open" || status === "promising");
  const blocked = waiting.find(({ after }) => after.some((name) => statusOf.get(name) === "abandoned"));
  if (blocked) return () => [backlogChanged(instance, [{ ...blocked, status: "abandoned" }])];

  const free = waiting.filter(({ after }) => after.every((name) => statusOf.get(name) === "explored"));
  const lead = free.find(({ status }) => status === "promising") ?? free[0];
  const stopped = lead ? limitReached(instance.step, run) : "exhausted";
  if (lead && !stopped && run.open < concurrency) {
    const taken = backlogChanged(instance, [{ ...lead, status: "taken", round: run.next }]);
    return () => [
      taken,
      blockOpened(instance, block, run.next, derive(instance.state, { name: lead.name, note: lead.note }, [])),
    ];
  }
  if (run.open > 0) return undefined;
  const output = { findings: run.findings.map(read), rounds: run.next, stopped };
  return () => [stepEnded(instance, done(derive(instance.state, output, run.findings)))];
}

function limitReached({ max, patience }: StepOf<"explore">, run: StepRun): string | false {
  if (run.next >= max) return "max";
  return run.roundsWithoutFinding >= patience && "no_yield";
}

/** A lead that failed, or gave neither a finding nor a new lead, is abandoned. */
function absorb(instance: Search, run: StepRun, result: StepRun["results"][number]): MissionEvent {
  const report = fitted(Report, result.status === "done" ? inline(instance.state, result) : {}, "a round's output");
  const known = new Set(run.findings.map(({ value }) => value.text));
  const fresh = new Map(report.findings.map(pack).map((finding) => [finding.text, finding]));
  const findings = [...fresh.values()].filter(({ text }) => !known.has(text));
  const changed = merged(run.leads, report.leads);
  if (run.leads.length + changed.length > MAX_LEADS) throw new InputError(`it has over ${MAX_LEADS} leads`);
  const status = fresh.size + changed.length > 0 ? "explored" : "abandoned";
  const taken = run.leads.filter(({ round }) => round === result.index).map((lead): Lead => ({ ...lead, status }));
  return {
    ...backlogChanged(instance, [...taken, ...changed]),
    round: result.index,
    findings,
    evidence: result.evidence,
  };
}

/** The leads that the suggestions add or change. One that has been taken is never opened again. */
function merged(leads: Lead[], suggestions: z.output<typeof Suggestions>): Lead[] {
  const known = new Map(leads.map((lead) => [lead.name, lead]));
  const changed = new Map<string, Lead>();
  for (const { name, note = "", status = "open", after = [] } of suggestions) {
    const earlier = changed.get(name) ?? known.get(name);
    if (!earlier) changed.set(name, { name, note, status, after, round: null });
    const canChange = earlier?.round === null && earlier.status !== "abandoned";
    if (canChange && status !== "open" && status !== earlier.status) changed.set(name, { ...earlier, status });
  }
  return [...changed.values()];
}

function backlogChanged(instance: Search, leads: Lead[]) {
  return { type: "BacklogChanged" as const, ...nameAt(instance), leads, round: null, findings: [], evidence: [] };
}

function fitted<T>(schema: z.ZodType<T>, json: Json, what: string): T {
  const checked = validate(schema, json);
  // Zod's own wording may change between its releases, and a decision must not.
  if (!checked.ok)
    throw new InputError(`${what} must be as \`explore\` describes, and small enough to keep in an event`);
  return checked.value;
}
