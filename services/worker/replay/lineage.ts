// Finds out whether one call of the worker's code led to another, across timers and I/O that Pawl does not see.
//
// A loop that awaits `fetch` and then calls `record` has one order. Two branches that each do so have whichever order
// their I/O gives them. To tell the two apart, a marker is passed on to every promise that is made after it was set.
import { promiseHooks } from "node:v8";

export interface Marker {
  /** Whether the code that is running follows from the code that set the marker. */
  reachesHere(): boolean;
  drop(): void;
}

type Markers = ReadonlySet<Marker>;

const live = new Set<Marker>();
const inherited = new WeakMap<Promise<unknown>, Markers>();
/** The markers of the microtasks that are running. They all follow from one timer, I/O event or turn. */
let current: Markers | undefined;
let merged = new Set<Markers>();
let stopHooks: (() => void) | undefined;

/** Runs once the promise callbacks that are due, and all that they make due, have run. No I/O comes between. */
export function afterMicrotasks(run: () => void): void {
  queueMicrotask(() => process.nextTick(run));
}

/** The hooks slow every promise of the process, so they are on only while a marker is set. */
export function setMarker(): Marker {
  const marker: Marker = {
    reachesHere: () => current?.has(marker) ?? false,
    drop() {
      live.delete(marker);
      if (live.size > 0) return;
      stopHooks?.();
      stopHooks = undefined;
    },
  };
  live.add(marker);
  stopHooks ??= promiseHooks.createHook({
    init: passOn,
    before: (promise) => add(inherited.get(promise)),
  }) as () => void;
  add(new Set([marker]));
  return marker;
}

function passOn(promise: Promise<unknown>): void {
  if (current) inherited.set(promise, current);
}

function add(markers: Markers | undefined): void {
  if (!markers || markers === current || merged.has(markers)) return;
  if (!current) afterMicrotasks(forget);
  merged.add(markers);
  const before = current;
  const more = [...markers].filter((marker) => live.has(marker) && !before?.has(marker));
  if (before && more.length === 0) return;
  current = new Set([...(before ?? []), ...more]);
}

function forget(): void {
  current = undefined;
  merged = new Set();
}
