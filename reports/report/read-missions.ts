// Turns one partition's `missions` journal into rows. It holds only the missions that are open.
import type { Of } from "../../schemas/batches.ts";
import { blocksOf, type PlanGraph } from "../../schemas/definitions/plan.ts";
import type { MissionEvent } from "../../schemas/events/missions.ts";
import { unpack } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { canonical, type Json } from "../../schemas/values/json.ts";
import { Outline } from "../reliability/outline.ts";
import { type Desk, MissionTasks } from "./read-tasks.ts";
import { fieldOf, isSelected, type Selection } from "./selection.ts";

interface OpenMission {
  row: {
    id: number;
    name: string;
    plan: string;
    version: string;
    started: number;
    messages: number;
    trial: string | null;
  };
  outline: Outline;
  tasks: MissionTasks;
  /** Its input has the field that `Selection.passed` names, and that is true. */
  markedPassed: boolean;
  /** By step and place. */
  openings: Map<string, { step: string; branches: boolean; place: number; count: number }>;
  closing?: { answer: string | null; passed: boolean; judged: boolean | null };
}

export class MissionsReader {
  readonly #desk: Desk;
  readonly #partition: number;
  readonly #plans: Map<string, Outline>;
  readonly #selection: Selection;
  readonly #open = new Map<string, OpenMission>();
  #lastAt = 0;

  constructor(desk: Desk, partition: number, plans: Map<string, Outline>, selection: Selection) {
    this.#desk = desk;
    this.#partition = partition;
    this.#plans = plans;
    this.#selection = selection;
  }

  /** `whole` is a mission's input or output with its artifacts loaded, where the selection reads it. */
  take(event: MissionEvent, at: number, whole: Json = null): void {
    this.#lastAt = at;
    if (event.type === "PlanPublished") this.#plans.set(event.hash, new Outline(unpack(event.plan) as PlanGraph));
    if (event.type === "MissionStarted") return this.#started(event, at, whole);
    const mission = "mission" in event && event.mission !== null ? this.#open.get(event.mission) : undefined;
    if (!mission) return;
    if ("task" in event) return mission.tasks.take(event, at);
    switch (event.type) {
      case "MessageKept":
        mission.row.messages++;
        return;
      case "StepEnded":
        return countOpening(mission, event.step);
      case "BlockOpened":
        return countOpening(mission, event.step, event.opens);
      case "BlockEnded":
        return mission.tasks.blockEnded(event.path);
      case "MissionClosing":
        return this.#closing(mission, event, whole);
      case "MissionEnded":
        return this.#write(mission, event.status, at);
    }
  }

  finish(): void {
    for (const mission of this.#open.values()) this.#write(mission, "open", this.#lastAt);
  }

  #started({ mission: name, plan: version, input }: Of<MissionEvent, "MissionStarted">, at: number, whole: Json): void {
    const outline = this.#plans.get(version);
    if (!outline || !isSelected(this.#selection, outline.graph.name, whole)) return;
    const named = this.#selection.case === undefined ? input.text : fieldOf(whole, this.#selection.case);
    const trial = named === undefined || named === null ? null : digest(canonical(named));
    const id = this.#desk.nextId();
    this.#open.set(name, {
      row: { id, name, plan: outline.graph.name, version, started: at, messages: 0, trial },
      outline,
      tasks: new MissionTasks(this.#desk, { id, partition: this.#partition, outline }),
      markedPassed: fieldOf({ input: whole }, this.#selection.passed ?? "") === true,
      openings: new Map(),
    });
  }

  #closing(mission: OpenMission, { status, output, reason }: Of<MissionEvent, "MissionClosing">, whole: Json): void {
    const { passed: field } = this.#selection;
    const { shown } = mission.tasks;
    const done = status === "done";
    mission.closing = {
      answer: shown ?? (done ? digest(output.text) : null),
      passed: done && (field === undefined || mission.markedPassed || fieldOf({ output: whole }, field) === true),
      judged: shown !== null && (done || /(^|: )check_failed: /.test(reason)) ? done : null,
    };
  }

  #write({ row, tasks, openings, closing }: OpenMission, status: string, ended: number): void {
    const { scratch } = this.#desk;
    const { answer = null, passed = false, judged = null } = closing ?? {};
    tasks.finish(ended);
    scratch.insert("missions", { ...row, part: this.#partition, ended, status, answer, passed, judged });
    for (const opening of openings.values()) scratch.insert("openings", { mission: row.id, ...opening });
    this.#open.delete(row.name);
  }
}

function countOpening({ outline, openings }: OpenMission, id: number, block?: number): void {
  const step = outline.graph.steps[id];
  const place = step && block !== undefined ? blocksOf(step).indexOf(block) : -1;
  const key = `${id} ${place}`;
  openings.set(key, {
    step: outline.label(id),
    branches: step?.kind === "branch",
    place,
    count: (openings.get(key)?.count ?? 0) + 1,
  });
}
