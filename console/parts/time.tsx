import { useEffect, useState } from "preact/hooks";
import { fullTime, relative } from "../format.ts";

const TICK_MS = 5_000;

/** How long ago or how soon, with the exact time on hover. */
export function Time({ at }: { at: number | string }) {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), TICK_MS);
    return () => clearInterval(timer);
  }, []);
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={fullTime(date.getTime())}>
      {relative(date.getTime(), Date.now())}
    </time>
  );
}
