// Is all well? Each check says what it last found, and how long ago. One that has never run says that.
import type { ComponentChildren } from "preact";
import { useColony } from "../colony.ts";
import { counted, number } from "../format.ts";
import { useWatched } from "../live.ts";
import { Badge, type Tone } from "../parts/badge.tsx";
import { Heading } from "../parts/layout.tsx";
import { Loaded } from "../parts/states.tsx";
import { Time } from "../parts/time.tsx";
import { href } from "../route.ts";
import type { AuditResult, DrawnReport, JobState } from "../shapes.ts";
import { Reconciled } from "./reconciled.tsx";

export function Health() {
  const { status, overview } = useColony();
  const audit = useWatched<JobState<AuditResult>>("console/audit");
  const report = useWatched<JobState<DrawnReport>>("console/report");
  const stoppages = [
    status.clock,
    ...status.halts.map(({ mission, reason }) => `${mission ?? "Intake"} is halted: ${reason}`),
    ...status.breakers.map(({ breaker, reason }) => `The breaker of ${breaker} is open: ${reason}`),
    status.pauses.length > 0 && `${counted(status.pauses.length, "pause")} in force.`,
    status.held.length > 0 && `${counted(status.held.length, "mission")} held for a release.`,
    status.withoutWorkers.length > 0 && `No worker serves partition ${status.withoutWorkers.join(", ")}.`,
    status.queuedCommands > 0 && `${counted(status.queuedCommands, "command")} not yet read.`,
  ].filter((line) => typeof line === "string");

  return (
    <>
      <Heading title="Health" about="What each check last found, and how long ago." />
      <div class="columns">
        <Check title="Now" page="home">
          {stoppages.length > 0 ? (
            <Badge state="Something is stopped" tone="bad" />
          ) : (
            <Badge state="Nothing is stopped" tone="good" />
          )}
          {stoppages.slice(0, 5).map((line) => (
            <p key={line}>{line}</p>
          ))}
          <p>
            Under way: {counted(status.missions.running + status.missions.waiting, "mission")}. For a person:{" "}
            {counted(overview.items, "item")}.
          </p>
        </Check>
        <Check title="Reconciliation" page="audit">
          <Reconciled />
        </Check>
        <Check title="Audit" page="audit">
          <Loaded from={audit}>
            {(job) => (
              <Last
                job={job}
                verdict={({ ok }) => (ok ? ["The log passed its audit", "good"] : ["The log failed its audit", "bad"])}
              >
                {({ records, problems }) => <p>{problems[0] ?? `${number(records)} records checked.`}</p>}
              </Last>
            )}
          </Loaded>
        </Check>
        <Check title="Report" page="report">
          <Loaded from={report}>
            {(job) => <Last job={job}>{({ summary }) => summary.map((line) => <p key={line}>{line}</p>)}</Last>}
          </Loaded>
        </Check>
      </div>
    </>
  );
}

function Check({ title, page, children }: { title: string; page: string; children: ComponentChildren }) {
  return (
    <section class="card padded stack" aria-label={title}>
      <h2>
        <a href={href([page])}>{title}</a>
      </h2>
      {children}
    </section>
  );
}

interface LastProps<Result> {
  job: JobState<Result>;
  verdict?(result: Result): [words: string, tone: Tone];
  children(result: Result): ComponentChildren;
}

function Last<Result>({ job: { last, failure }, verdict, children }: LastProps<Result>) {
  if (failure) return <p class="callout bad">The last one could not be made: {failure}</p>;
  if (!last) return <Badge state="Never run here" tone="idle" />;
  const [words, tone] = verdict?.(last.result) ?? [];
  return (
    <>
      {words && tone && <Badge state={words} tone={tone} />}
      {children(last.result)}
      <small>
        As of <Time at={last.startedAt} />
      </small>
    </>
  );
}
