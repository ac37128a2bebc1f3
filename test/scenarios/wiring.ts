// Ways to get between a process and the log, and to write to the log by hand.
import type { Log } from "../../infra/log/port.ts";
import type { Host } from "../../infra/shell/host.ts";
import { START } from "../../infra/stream/chain.ts";
import { RecordChecker } from "../../infra/stream/record-checker.ts";
import { INBOX_EVENTS } from "../../schemas/batches.ts";
import type { Topic } from "../../schemas/topics.ts";
import { SERVICES } from "../../sdk/runtime/services.ts";
import { latch } from "./desk.ts";

/** For `through`: the log, with some of its methods replaced. */
export function altered(changes: (log: Log) => Partial<Log>): (log: Log) => Log {
  return (log) => {
    const changed = changes(log);
    return new Proxy(log, {
      get: (_, name) => changed[name] ?? (typeof log[name] === "function" ? log[name].bind(log) : log[name]),
    });
  };
}

/** While it is shut, the process gets no news of the topic. */
export function valve(topic: Topic) {
  let gate = latch();
  gate.open();
  const through = altered((log) => ({
    async wait(...args) {
      const page = await log.wait(...args);
      if (args[0] === topic) await gate.opened;
      return page;
    },
  }));
  const shut = () => {
    gate = latch();
  };
  return { through, shut, open: () => gate.open() };
}

/** Options for a runtime that leaves these services to other processes. */
export function without(...absent: string[]) {
  return { mode: "shared" as const, services: SERVICES.filter((name) => !absent.includes(name)) };
}

/** Every delivery of partition 0 whose event is of this type. */
export function deliveriesIn({ rig, world }, topic: Topic, type: string) {
  const { hub } = rig.session.host;
  const reader = new RecordChecker(hub.address(topic, 0), hub.keyring);
  let cursor = START;
  return world.storage.records(topic, 0).flatMap((record) => {
    const reading = reader.read(cursor, record);
    cursor = reading.cursor;
    return reading.deliveries.filter(({ event }) => event.type === type);
  });
}

export function eventsIn(runtime, topic: Topic, type: string) {
  return deliveriesIn(runtime, topic, type).map(({ event }) => event);
}

/** Writes to an inbox under a credential. An event's nullable fields and lists may be left out. */
export function writerAs({ hub }: Host, topic: "proposals" | "votes" | "commands", credential) {
  const writer = hub.writer(topic, 0, credential);
  return async (event, after = []) => {
    const { shape } = INBOX_EVENTS[topic].options.find((option) => option.shape.type.value === event.type);
    const blanks = Object.entries(shape).map(([name, field]) => [
      name,
      field.safeParse(undefined).data ?? (field.safeParse(null).success ? null : []),
    ]);
    writer.send({ ...Object.fromEntries(blanks), ...event }, after);
    await hub.clock.settle();
  };
}

/** The principal's key, certified by the root if it is new. */
export function keyOf({ authority }: Host, principal: string, kind: string, roles: string[] = []) {
  return authority.credential({ principal, kind, roles });
}
