import { useState } from "preact/hooks";
import { number } from "../format.ts";

/** The start of a list that has no bound, and a button that shows more of it while there is more. */
export function useFirst<Item>(items: Item[], atOnce: number, atLeast = 0) {
  const [asked, setAsked] = useState(atOnce);
  const shown = items.slice(0, Math.max(asked, atLeast));
  const more = shown.length < items.length && (
    <button type="button" class="button more" onClick={() => setAsked(shown.length + atOnce)}>
      Show more ({number(items.length - shown.length)} not shown)
    </button>
  );
  return { shown, more };
}
