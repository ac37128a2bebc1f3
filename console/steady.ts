// Holds the page still while a person is using it, so that nothing moves or vanishes under their hands. Changes are
// still fetched. They are shown once the person lets go, or asks for them.
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";

/** A pointer that has moved this recently may be on its way to a control. */
const AIMING_MS = 2_000;
const CHECK_EVERY_MS = 250;
const POINTED_AT = "main :is(a, button, summary, label, tr, article):hover";
const FOCUSED = "main :focus-visible:not(input), dialog[open]";

/** False from a change of page, or the person's own command, until they next use the pointer or the keyboard. */
let active = false;
let pointer = { movedAt: Number.NEGATIVE_INFINITY, hovers: false };

/** For each value that has a change waiting, the function that shows the change. */
const waitingChanges = new Set<() => void>();
let onWaitingChanged = () => {};

export function watchHands(): void {
  function onPointer(event: PointerEvent | WheelEvent): void {
    active = true;
    const onPage = event.target instanceof Element && event.target.closest("main") !== null;
    // After a tap, a touch screen reports the last element as hovered for good.
    const hovers = !("pointerType" in event) || event.pointerType !== "touch";
    pointer = { movedAt: onPage ? performance.now() : Number.NEGATIVE_INFINITY, hovers };
  }
  for (const type of ["pointermove", "pointerdown", "wheel"] as const) addEventListener(type, onPointer);
  addEventListener("keydown", () => (active = true), { capture: true });
}

function pageIsInUse(): boolean {
  if (!active) return false;
  const aiming = performance.now() - pointer.movedAt < AIMING_MS;
  const pointing = pointer.hovers && document.querySelector(POINTED_AT) !== null;
  const selectingText = getSelection()?.isCollapsed === false;
  return aiming || pointing || selectingText || document.querySelector(FOCUSED) !== null;
}

export function showChanges(): void {
  for (const show of waitingChanges) show();
}

/** Call it when the person expects the page to change. It then stays live until they use it again. */
export function letGo(): void {
  active = false;
  showChanges();
}

/** Returns `latest`, or what it last returned while the page is in use. With a new `key` it always returns `latest`. */
export function useSteady<Value>(key: string, latest: Value): Value {
  const shown = useRef<{ key: string; value: Value } | undefined>(undefined);
  const [, redraw] = useState({});
  if (shown.current?.key !== key || !pageIsInUse()) shown.current = { key, value: latest };
  const { value } = shown.current;
  const behind = value !== latest && JSON.stringify(value) !== JSON.stringify(latest);

  useLayoutEffect(() => {
    if (!behind) return undefined;
    function show(): void {
      shown.current = undefined;
      redraw({});
    }
    const timer = setInterval(() => pageIsInUse() || show(), CHECK_EVERY_MS);
    waitingChanges.add(show);
    onWaitingChanged();
    return () => {
      clearInterval(timer);
      waitingChanges.delete(show);
      onWaitingChanged();
    };
  }, [behind]);
  return value;
}

/** Whether the page is holding a change back. Only one component may ask. */
export function useChangesWaiting(): boolean {
  const [waiting, setWaiting] = useState(false);
  useEffect(() => {
    onWaitingChanged = () => setWaiting(waitingChanges.size > 0);
    onWaitingChanged();
  }, []);
  return waiting;
}
