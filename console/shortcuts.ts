// Keyboard shortcuts. A component declares its own while it is shown, and the help sheet lists what is declared.
import { useLayoutEffect, useRef } from "preact/hooks";

export interface Shortcut {
  /** One key, or two in turn: `j`, `g m`. */
  keys: string;
  does: string;
  run(): void;
}

type Declared = { current: { group: string; shortcuts: Shortcut[] } };

const SEQUENCE_MS = 1_500;

const declared = new Set<Declared>();
let previous = { key: "", at: 0 };

export function useShortcuts(group: string, shortcuts: (Shortcut | false | undefined)[]): void {
  const own: Declared = useRef({ group, shortcuts: [] });
  own.current = { group, shortcuts: shortcuts.flatMap((shortcut) => shortcut || []) };
  useLayoutEffect(() => {
    declared.add(own);
    return () => declared.delete(own);
  }, []);
}

export function shortcutsByGroup(): Map<string, Shortcut[]> {
  const groups = new Map<string, Shortcut[]>();
  for (const { current } of declared)
    groups.set(current.group, [...(groups.get(current.group) ?? []), ...current.shortcuts]);
  return groups;
}

export function onKeyDown(event: KeyboardEvent): void {
  const typing =
    event.target instanceof Element && event.target.matches("input:not([type=checkbox]), textarea, select");
  if (typing || event.ctrlKey || event.metaKey || document.querySelector("dialog[open]")) return;
  // Some layouts need Alt for punctuation. With a letter, it belongs to the browser.
  if (event.key === "Shift" || (event.altKey && /^\w/.test(event.key))) return;
  const inSequence = previous.key === "g" && event.timeStamp - previous.at < SEQUENCE_MS;
  const keys = inSequence ? `g ${event.key}` : event.key;
  previous = { key: keys, at: event.timeStamp };
  const shortcut = [...shortcutsByGroup().values()].flat().find((each) => each.keys === keys);
  if (!shortcut) return;
  event.preventDefault();
  shortcut.run();
}

/** `j` and `k`, which move the focus through whatever on the page is marked `data-row`. */
export function rowShortcuts(noun: string): Shortcut[] {
  function move(by: number): void {
    const rows = [...document.querySelectorAll<HTMLElement>("main [data-row]")];
    const current = rows.findLastIndex((row) => (row.closest("tr, details") ?? row).contains(document.activeElement));
    rows[current < 0 ? 0 : current + by]?.focus();
  }
  return [
    { keys: "j", does: `Next ${noun}`, run: () => move(1) },
    { keys: "k", does: `Previous ${noun}`, run: () => move(-1) },
  ];
}
