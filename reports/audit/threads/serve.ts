// The thread's side: it decodes the records that the audit has verified, and decides their entries again.
import type { MessagePort } from "node:worker_threads";
import { Fifo } from "../../../infra/async/fifo.ts";
import { decode } from "../../../infra/stream/codec.ts";
import { deliveriesOf } from "../../../infra/stream/delivery.ts";
import { largeValuesIn } from "../large-values.ts";
import { AuditMemory } from "../memory.ts";
import { type AnyCore, JournalReplay, type OfferedRecord } from "../replay.ts";
import type { ThreadAnswer, ThreadRequest, VerifiedRecord } from "./messages.ts";

export function serveReplays(port: MessagePort, cores: AnyCore[]): void {
  const memory = new AuditMemory(undefined, "", "");
  const { values, add } = largeValuesIn(memory.part("artifacts"));
  const unchecked = new Fifo<OfferedRecord>();
  const problems: string[] = [];
  const notes = { problem: (text: string) => void problems.push(text) };
  let replay: JournalReplay | undefined;

  function answer(request: ThreadRequest): ThreadAnswer {
    if (request.type === "artifacts") {
      add(request.events);
    } else if (request.type === "begin") {
      const { journal, place, keys } = request;
      const core = cores.find((each) => each.journal === journal);
      replay = core && new JournalReplay(core, { ...place, values }, notes, keys, memory.part(String(place.partition)));
    } else if (!replay) {
      throw new Error(`Broken invariant: ${request.type} before a replay has begun`);
    } else if (request.type === "offer") {
      const record = decoded(request);
      replay.offer(request.first.topic, record);
      if (request.first.topic === replay.journal) unchecked.push(record);
    } else if (request.type === "check") {
      replay.check(unchecked.shift() as OfferedRecord, request.damaged);
    } else {
      return { counts: replay.finish(), problems: problems.splice(0) };
    }
    return null;
  }
  port.on("message", (request: ThreadRequest) => port.postMessage(answer(request)));
}

function decoded({ format, body, first, signer, from, cursor }: VerifiedRecord): OfferedRecord {
  const { entries } = decode(first.topic, format, Buffer.from(body.buffer));
  return { deliveries: deliveriesOf(entries, first, signer).slice(from - first.number), cursor };
}
