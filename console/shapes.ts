// The types of what the gateway sends. Only types may come from outside this folder: nothing else is served.
import type { EventTopic, ResponseOf } from "../schemas/api/operations.ts";
import type { Event } from "../schemas/api/shapes.ts";
import type { Events } from "../schemas/batches.ts";
import type { Payload } from "../schemas/events/parts.ts";

export type * from "../schemas/api/console.ts";
export type { Approval, Mission, MissionSummary, OpenEffect, Status } from "../schemas/api/shapes.ts";
export type { Drawing, Step } from "../schemas/definitions/plan.ts";
export type { Element } from "../schemas/pages/element.ts";

export type Me = ResponseOf<"me">;
export type MissionRecords = ResponseOf<"records">;
export type MissionPage = ResponseOf<"missions">;

type Unpacked<Logged> = { [Field in keyof Logged]: Payload extends Logged[Field] ? unknown : Logged[Field] };
type Typed<Logged> = Logged extends { type: infer Type }
  ? Omit<Event, "type" | "data"> & { type: Type; data: Unpacked<Logged> }
  : never;

/** An event of a story, whose `type` tells the fields of its `data`. */
export type Told = Typed<Events[EventTopic]>;
export type ToldOf<Type extends Told["type"]> = Extract<Told, { type: Type }>;
