// Lines that float over the page: what came of a person's command, and that the page is being held still.
import { useEffect, useState } from "preact/hooks";
import { useChangesWaiting } from "../steady.ts";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 5_000;

interface Toast {
  text: string;
  tone: "good" | "bad";
}

let show: ((notice: Toast) => void) | undefined;

export function announce(text: string, tone: Toast["tone"] = "good"): void {
  show?.({ text, tone });
}

export function Notices() {
  const [notice, setNotice] = useState<Toast | undefined>(undefined);
  const changesWaiting = useChangesWaiting();
  show = setNotice;
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div class="notices" role="status">
      {changesWaiting && <p>This page has changed. Move the pointer off it, or press u, to see how.</p>}
      {notice && (
        <p>
          <Icon name={notice.tone} />
          {notice.text}
        </p>
      )}
    </div>
  );
}
