import { useOperator } from "../colony.ts";
import { titleOf } from "../format.ts";
import { command } from "../http.ts";
import { CommandDialog, NoteField, openDialog } from "../parts/dialog.tsx";
import { ProposalLink } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { TextPreview } from "../parts/value.tsx";
import type { RecordsResponse } from "../shapes.ts";

interface EvidenceProps {
  rows: RecordsResponse["evidence"];
  mission: string;
  ended: boolean;
}

export function Evidence({ rows, mission, ended }: EvidenceProps) {
  const mayRetract = useOperator() && !ended;
  return (
    <Table
      label="Evidence"
      rows={rows}
      idOf={({ id }) => id}
      columns={[
        { title: "Id", kind: "name", cell: ({ id }) => <ProposalLink mission={mission} id={id} /> },
        {
          title: "Source",
          kind: "name",
          cell: ({ kind, name }) => (kind === "input" ? "The mission's input" : titleOf(kind, name)),
        },
        {
          title: "Value",
          kind: "fill",
          cell: ({ value, retracted }) => (
            <>
              <TextPreview json={value} />
              {retracted && (
                <p class="toned bad">
                  Retracted by {retracted.by}
                  {retracted.through && `, through ${retracted.through}`}: {retracted.reason}
                </p>
              )}
            </>
          ),
        },
        { title: "Derived from", kind: "name muted", cell: ({ from }) => from.join(", ") },
        mayRetract && {
          title: "If wrong",
          kind: "control",
          cell: ({ id, retracted }) => (
            <button
              type="button"
              class="button"
              disabled={retracted !== null}
              onClick={() => openDialog(<RetractDialog mission={mission} evidence={id} />)}
            >
              Retract
            </button>
          ),
        },
      ]}
    />
  );
}

function RetractDialog({ mission, evidence }: { mission: string; evidence: string }) {
  const path = `missions/${encodeURIComponent(mission)}/retract`;
  return (
    <CommandDialog
      title={`Retract ${evidence} for good?`}
      verb="Retract"
      danger
      send={(field) => command(path, { evidence, note: field("note") }, `Retracted ${evidence}.`)}
    >
      <p>All that was derived from it is retracted too, and nothing that rests on it is approved any more.</p>
      <NoteField label="Why is it wrong?" hint="It goes on record." required />
    </CommandDialog>
  );
}
