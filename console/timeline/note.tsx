// An event that belongs to no proposal: the ledger's sentence, unless that would quote JSON or a raw time.
import { capitalized } from "../format.ts";
import { Time } from "../parts/time.tsx";
import { Preview } from "../parts/value.tsx";
import type { StoryEvent } from "../shapes.ts";
import { sentenceOf } from "./entries.ts";

export function Note({ event }: { event: StoryEvent }) {
  switch (event.type) {
    case "MissionStarted":
      return <Valued text={`Started${event.data.by ? ` by ${event.data.by}` : ""}`} value={event.data.input} />;
    case "MessageKept":
      return <Valued text={`Message ${event.data.message}`} value={event.data.payload} />;
    case "ValueKept":
      return <Valued text={`Task ${event.data.task}: kept ${event.data.name}`} value={event.data.value} />;
    case "ObjectiveSet": {
      const { version, by, objective } = event.data;
      const revised = version > 1 ? `, version ${version}${by ? ` by ${by}` : ""}` : "";
      return <p>{`Objective${revised}: ${(objective as { goal: string }).goal}`}</p>;
    }
    case "StepWaiting": {
      const { on, message, until } = event.data;
      return (
        <p>
          Waits for {{ timer: "a timer", message: `the message ${message}`, settled: "its open effects" }[on]}
          {until !== null && (
            <>
              , due <Time at={until} />
            </>
          )}
        </p>
      );
    }
    default:
      return <p>{capitalized(sentenceOf(event))}</p>;
  }
}

function Valued({ text, value }: { text: string; value: unknown }) {
  return (
    <p class="valued">
      {text} <Preview value={value} />
    </p>
  );
}
