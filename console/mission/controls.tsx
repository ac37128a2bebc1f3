// What an operator can do to a mission that has not ended.
import { useOperator } from "../colony.ts";
import { command } from "../http.ts";
import { CommandDialog, NoteField, openDialog } from "../parts/dialog.tsx";

export function Controls({ id, paused }: { id: string; paused: boolean }) {
  if (!useOperator()) return null;
  return (
    <div class="buttons">
      <button type="button" class="button" disabled={paused} onClick={() => openDialog(<PauseDialog id={id} />)}>
        Pause mission
      </button>
      <button type="button" class="button" onClick={() => openDialog(<CancelDialog id={id} />)}>
        Cancel mission
      </button>
    </div>
  );
}

function PauseDialog({ id }: { id: string }) {
  return (
    <CommandDialog
      title={`Pause ${id}?`}
      verb="Pause"
      send={(field) => command("pause", { mission: id, note: field("note") }, `${id} is paused.`)}
    >
      <p>It sends no effect and starts no attempt until someone resumes it.</p>
      <NoteField label="Reason" hint="It goes on record." />
    </CommandDialog>
  );
}

function CancelDialog({ id }: { id: string }) {
  return (
    <CommandDialog
      title={`Cancel ${id} for good?`}
      verb="Cancel mission"
      danger
      send={(field) =>
        command(`missions/${encodeURIComponent(id)}/cancel`, { note: field("note") }, `Cancelled ${id}.`)
      }
    >
      <p>Nothing more is approved in it. Its compensable effects are undone, and the others stay.</p>
      <NoteField label="Reason" hint="It goes on record." />
    </CommandDialog>
  );
}
