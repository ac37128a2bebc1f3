// Follows the council's requests, and answers each that is still open, also after a restart.

import type { Identity } from "../../infra/keys/keyring.ts";
import { Follower } from "../../infra/shell/follower.ts";
import type { Host, Running } from "../../infra/shell/host.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import type { VerifierEvent } from "../../schemas/events/votes.ts";

export interface Answerer<Request extends { proposal: string }> {
  /** Names its lease and its cache. */
  role: string;
  identity: Identity;
  /** The request in this event, if it is for this answerer, and when it lapses. */
  opens(event: VerdictEvent, at: number): { request: Request; deadline: number } | undefined;
  /** Whether the event makes an answer to its proposal's request needless. */
  closes(event: VerdictEvent, request: Request): boolean;
  answer(request: Request, withinMs: number): Promise<VerifierEvent>;
}

export async function answering<Request extends { proposal: string }>(
  host: Host,
  answerer: Answerer<Request>,
): Promise<Running> {
  const { hub } = host;
  const credential = await host.authority.credential(answerer.identity);

  return leased(hub, answerer.role, (partition) => {
    const writer = hub.writer("votes", partition, credential);
    let live = false;

    function answer(request: Request, deadline: number): void {
      const leftMs = deadline - hub.clock.now();
      if (leftMs <= 0) return follower.projection.open.delete(request.proposal);
      const after = [follower.positions.last("verdicts")];
      answerer
        .answer(request, leftMs)
        .then((event) => live && writer.send(event, after))
        .catch(hub.fail);
    }

    function project(tables: Tables) {
      const open = tables.resident<{ request: Request; deadline: number }>("open");
      function onEvent(delivery: Delivery): void {
        const { event, entry } = delivery as Delivery<"verdicts">;
        if (!("proposal" in event)) return;
        const opened = answerer.opens(event, entry.at);
        const known = open.get(event.proposal);
        if (opened) open.set(event.proposal, opened);
        else if (known && answerer.closes(event, known.request)) open.delete(event.proposal);
        if (opened && live) answer(opened.request, opened.deadline);
      }
      return { topics: ["verdicts"] as const, early: true, onEvent, open };
    }

    const follower = new Follower(host, { name: answerer.role, layout: 1, partition, project });
    return {
      // History is full of requests that were answered long ago. Only at its end is it known which are open.
      ready: follower.ready.then(() => {
        live = true;
        for (const { request, deadline } of [...follower.projection.open.values()]) answer(request, deadline);
      }),
      finish: () => follower.finish(),
      close() {
        live = false;
        follower.close();
      },
    };
  });
}
