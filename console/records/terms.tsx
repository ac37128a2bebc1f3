// The two records that are no lists: what a mission is for, and what it may spend.
import { duration, money, number } from "../format.ts";
import { Details } from "../parts/layout.tsx";
import { Meter } from "../parts/meter.tsx";
import { Time } from "../parts/time.tsx";
import type { RecordsResponse } from "../shapes.ts";

type Version = RecordsResponse["objective"]["versions"][number];

export function Objective({ versions, plan }: RecordsResponse["objective"]) {
  const [current, ...earlier] = versions.toReversed();
  return (
    <div class="card padded stack">
      {current ? <Terms {...current} /> : <p class="muted">The mission has no stated objective.</p>}
      {plan.current && <Details of={{ [`Current plan, revision ${plan.revisions}`]: <code>{plan.current}</code> }} />}
      {earlier.map((version) => (
        <details key={version.version}>
          <summary class="muted">Version {version.version}</summary>
          <Terms {...version} />
        </details>
      ))}
    </div>
  );
}

function Terms({ goal, criteria, constraints, boundaries, version, by, at }: Version) {
  const lines = (sentences: string[]) => sentences.length > 0 && sentences.map((line) => <p key={line}>{line}</p>);
  return (
    <div class="stack">
      <p>
        <b>{goal}</b>
      </p>
      <Details
        of={{ "Done when": lines(criteria), Constraints: lines(constraints), "Out of bounds": lines(boundaries) }}
      />
      <small>
        Version {version}
        {by && `, by ${by}`}, <Time at={at} />
      </small>
    </div>
  );
}

export function Budget({ priority, limits, used, escalations }: RecordsResponse["budget"]) {
  const spending = [
    { name: "Tokens", used: used.tokens, max: limits?.tokens, format: number },
    { name: "Money", used: used.costMicros, max: limits?.costMicros, format: money },
    { name: "Tool calls", used: used.toolCalls, max: limits?.toolCalls, format: number },
    { name: "Escalations", used: escalations, max: limits?.escalations, format: number },
  ];
  const unlimited = spending.filter(({ max }) => typeof max !== "number");
  return (
    <div class="card padded stack">
      {spending.map(({ max, ...meter }) => typeof max === "number" && <Meter key={meter.name} max={max} {...meter} />)}
      <Details
        of={{
          ...Object.fromEntries(unlimited.map(({ name, used, format }) => [name, `${format(used)}, no limit`])),
          Priority: priority,
          Time: limits?.timeMs && `Up to ${duration(limits.timeMs)}`,
          "Attempts at once": limits?.concurrency,
        }}
      />
    </div>
  );
}
