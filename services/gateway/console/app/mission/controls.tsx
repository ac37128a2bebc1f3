// What an operator can do to a mission that has not ended.
import { useState } from "preact/hooks";
import { useOperator } from "../colony.ts";
import { command } from "../http.ts";
import { CommandDialog, NoteField } from "../parts/dialog.tsx";

export function Controls({ id, paused }: { id: string; paused: boolean }) {
  const [asking, setAsking] = useState<"pause" | "cancel" | undefined>(undefined);
  const onClose = () => setAsking(undefined);
  if (!useOperator()) return null;
  return (
    <div class="buttons">
      <button type="button" class="button" disabled={paused} onClick={() => setAsking("pause")}>
        Pause mission
      </button>
      <button type="button" class="button" onClick={() => setAsking("cancel")}>
        Cancel mission
      </button>
      {asking === "pause" && (
        <CommandDialog
          title={`Pause ${id}?`}
          verb="Pause"
          send={(field) => command("pause", { mission: id, note: field("note") }, `${id} is paused.`)}
          onClose={onClose}
        >
          <p>It sends no effect and starts no attempt until someone resumes it.</p>
          <NoteField label="Reason" hint="It goes on record." />
        </CommandDialog>
      )}
      {asking === "cancel" && (
        <CommandDialog
          title={`Cancel ${id} for good?`}
          verb="Cancel mission"
          danger
          send={(field) =>
            command(`missions/${encodeURIComponent(id)}/cancel`, { note: field("note") }, `Cancelled ${id}.`)
          }
          onClose={onClose}
        >
          <p>Nothing more is approved in it. Its compensable effects are undone, and the others stay.</p>
          <NoteField label="Reason" hint="It goes on record." />
        </CommandDialog>
      )}
    </div>
  );
}
