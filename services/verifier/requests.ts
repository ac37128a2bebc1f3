// Follows the council's requests, and answers each that is still open, also after a restart.

import type { Identity } from "../../infra/keys/keyring.ts";
import { Follower } from "../../infra/shell/follower.ts";
import type { Host } from "../../infra/shell/host.ts";
import { leased } from "../../infra/shell/leased.ts";
import type { Running } from "../../infra/shell/running.ts";
import type { Tables } from "../../infra/shell/store.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import { type Clock, withTimeout } from "../../infra/time/clock.ts";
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
  answer(request: Request, limited: RunUntilDeadline): Promise<VerifierEvent>;
}

/** Runs user code until the request lapses or is no longer needed. Then its signal aborts, and this rejects. */
export type RunUntilDeadline = <T>(run: (signal: AbortSignal) => T | PromiseLike<T>) => Promise<T>;

function limitedBy(clock: Clock, limitMs: number, needless: AbortSignal): RunUntilDeadline {
  return (run) =>
    withTimeout(clock, limitMs, ({ signal: lapsed }) => {
      needless.throwIfAborted();
      const controller = new AbortController();
      const { signal } = controller;
      for (const cause of [lapsed, needless]) cause.addEventListener("abort", () => controller.abort(cause.reason));
      // Not waiting for code that ignores its signal also frees the timer, which would keep a closed process alive.
      return new Promise((resolve, reject) => {
        signal.addEventListener("abort", () => reject(signal.reason));
        Promise.resolve(run(signal)).then(resolve, reject);
      });
    });
}

export async function answering<Request extends { proposal: string }>(
  host: Host,
  answerer: Answerer<Request>,
): Promise<Running> {
  const { hub } = host;
  const credential = await host.authority.credential(answerer.identity);

  return leased(hub, answerer.role, (partition) => {
    const writer = hub.writer("votes", partition, credential);
    const underWay = new Map<string, AbortController>();
    let live = false;

    function answer(request: Request, deadline: number): void {
      const leftMs = deadline - hub.clock.now();
      if (leftMs <= 0) return follower.projection.open.delete(request.proposal);
      const after = [follower.positions.last("verdicts")];
      const controller = new AbortController();
      underWay.set(request.proposal, controller);
      answerer
        .answer(request, limitedBy(hub.clock, leftMs, controller.signal))
        .then((event) => {
          if (controller.signal.aborted) return;
          underWay.delete(request.proposal);
          writer.send(event, after);
        })
        .catch(hub.fail);
    }

    function abandon(proposal: string): void {
      underWay.get(proposal)?.abort(new Error("The answer is no longer needed."));
      underWay.delete(proposal);
    }

    function project(tables: Tables) {
      const open = tables.resident<{ request: Request; deadline: number }>("open");
      function onEvent(delivery: Delivery): void {
        const { event, entry } = delivery as Delivery<"verdicts">;
        if (!("proposal" in event)) return;
        const opened = answerer.opens(event, entry.at);
        const known = open.get(event.proposal);
        if (!opened && !(known && answerer.closes(event, known.request))) return;
        abandon(event.proposal);
        if (opened) open.set(event.proposal, opened);
        else open.delete(event.proposal);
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
        for (const proposal of underWay.keys()) abandon(proposal);
        follower.close();
      },
    };
  });
}
