// Keeps what is on screen current. The event stream is only a doorbell: on its first event it is closed, and what is
// shown is fetched again. So a busy colony costs a few requests a second, however many events it writes.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { get, RequestError, request } from "./http.ts";
import { useSteady } from "./steady.ts";

const MIN_REST_MS = 700;
const MAX_REST_MS = 5_000;
const REST_FACTOR = 3;
/** Deadlines pass without an event, so a quiet colony is looked at this often. So is any, from a hidden tab. */
const MAX_INTERVAL_MS = 30_000;

const watchers = new Set<() => Promise<void>>();

export async function refresh(): Promise<void> {
  await Promise.all(Array.from(watchers, (watcher) => watcher()));
}

/** Resolves once it is time for the next one. Slow answers are asked for less often, to leave the colony its time. */
async function pacedRefresh(): Promise<void> {
  const began = performance.now();
  await refresh();
  const restMs = REST_FACTOR * (performance.now() - began);
  await new Promise((resolve) => setTimeout(resolve, Math.min(MAX_REST_MS, Math.max(MIN_REST_MS, restMs))));
}

export async function stayLive(signal: AbortSignal): Promise<void> {
  while (!signal.aborted) await refreshAndAwaitChange(signal);
}

async function refreshAndAwaitChange(signal: AbortSignal): Promise<void> {
  const round = new AbortController();
  const end = () => round.abort();
  const ended = new Promise((resolve) => round.signal.addEventListener("abort", resolve));
  const timer = setTimeout(end, MAX_INTERVAL_MS);
  signal.addEventListener("abort", end, { signal: round.signal });
  document.addEventListener("visibilitychange", end, { signal: round.signal });
  // A browser has six connections for one host, so a hidden tab holds none.
  const stream = document.hidden ? undefined : await request("events", { signal: round.signal }).catch(end);
  // After the stream has opened, so that no event falls between the two.
  const rested = pacedRefresh();
  await (stream ? firstEvent(stream).catch(end) : ended);
  clearTimeout(timer);
  end();
  await rested;
}

async function firstEvent({ body }: Response): Promise<void> {
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ""; reader && !/^data:/m.test(text); ) {
    const { done, value } = await reader.read();
    if (done) return;
    text += value;
  }
}

export interface Watched<Data> {
  data?: Data | undefined;
  problem?: string;
  /** The HTTP status that came with the problem. */
  status?: number;
}

/**
 * Runs `load` now, after each change, and for as long as its answer `isBehind`, but never twice at once. Another `key`
 * starts afresh.
 */
export function useLoaded<Data>(
  key: string,
  load: (signal: AbortSignal, last?: Data) => Promise<Data | undefined>,
  isBehind?: (data: Data) => boolean,
): Watched<Data> {
  const [state, setState] = useState<Watched<Data> & { key?: string }>({});
  const latest = useRef({ load, update() {} }).current;
  latest.load = load;

  useLayoutEffect(() => {
    const gone = new AbortController();
    let loading: Promise<void> | undefined;
    let stale = false;
    let data: Data | undefined;
    /** Resolves once a load that began after this call has ended. */
    function update(): Promise<void> {
      stale = true;
      loading ??= loadWhileStale();
      return loading;
    }
    async function loadWhileStale(): Promise<void> {
      while (stale && !gone.signal.aborted) {
        stale = false;
        let failure = {};
        try {
          data = await latest.load(gone.signal, data);
        } catch (error) {
          failure = { problem: (error as Error).message, status: error instanceof RequestError ? error.status : 0 };
        }
        if (!gone.signal.aborted) setState({ key, data, ...failure });
      }
      loading = undefined;
    }
    latest.update = update;
    watchers.add(update);
    void update();
    return () => {
      watchers.delete(update);
      gone.abort();
    };
  }, [key]);

  const current = state.key === key ? state : {};
  useEffect(() => {
    if (current.data !== undefined && !current.problem && isBehind?.(current.data)) latest.update();
  });
  return current;
}

/** Always the latest answer. It is for what can change without moving anything else on the page. */
export function useLatest<Data>(path: string): Watched<Data> {
  return useLoaded(path, (signal) => get<Data>(path, signal));
}

/** The latest answer, except that the page holds still while it is in use. `latest` is never held back. */
export function useWatched<Data>(path: string): Watched<Data> & { latest: Data | undefined } {
  const latest = useLatest<Data>(path);
  const steady = useSteady(latest.data === undefined ? "loading" : path, latest);
  return { ...(latest.data === undefined ? latest : steady), latest: latest.data };
}

/** For what does not change. It is tried again only if it fails. */
export function useFetched<Data>(path: string | undefined): Watched<Data> {
  const load = async (signal: AbortSignal, last?: Data) => last ?? (path ? get<Data>(path, signal) : undefined);
  return useLoaded<Data>(path ?? "", load);
}
