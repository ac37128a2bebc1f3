// A line in the corner that confirms what a person has just done.
import { useEffect, useState } from "preact/hooks";
import { Icon } from "./icon.tsx";

const SHOWN_MS = 5_000;

let show: ((notice: { text: string }) => void) | undefined;

export function announce(text: string): void {
  show?.({ text });
}

export function Notices() {
  const [notice, setNotice] = useState<{ text: string } | undefined>(undefined);
  show = setNotice;
  useEffect(() => {
    const timer = setTimeout(() => setNotice(undefined), SHOWN_MS);
    return () => clearTimeout(timer);
  }, [notice]);
  return (
    <div class="notices" role="status">
      {notice && (
        <p>
          <Icon name="good" />
          {notice.text}
        </p>
      )}
    </div>
  );
}
