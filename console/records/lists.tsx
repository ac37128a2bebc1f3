import { money, number, titleOf, took } from "../format.ts";
import { Badge } from "../parts/badge.tsx";
import { ProposalLink } from "../parts/layout.tsx";
import { Table } from "../parts/table.tsx";
import { TextPreview } from "../parts/value.tsx";
import type { RecordsResponse } from "../shapes.ts";

export function Attempts({ rows }: { rows: RecordsResponse["attempts"] }) {
  return (
    <Table
      label="Attempts"
      rows={rows}
      columns={[
        {
          title: "Task",
          kind: "name",
          cell: ({ task, number }) => `${task}${number > 1 ? `, attempt ${number}` : ""}`,
        },
        { title: "Worker", kind: "name muted", cell: ({ worker, model }) => (model ? `${worker} (${model})` : worker) },
        { title: "Status", cell: ({ status }) => <Badge state={status} /> },
        {
          title: "Result",
          kind: "fill",
          cell: ({ reason, output, setbacks }) => (
            <>
              {reason ? <p>{reason}</p> : output && <TextPreview json={output} />}
              {setbacks.length > 0 && <p class="muted">{setbacks.join("; ")}</p>}
            </>
          ),
        },
        { title: "Tokens", kind: "figure", cell: ({ cost }) => number(cost.tokens) },
        { title: "Money", kind: "figure optional", cell: ({ cost }) => money(cost.costMicros) },
        { title: "Took", kind: "figure optional", cell: (attempt) => took(attempt) },
      ]}
    />
  );
}

export function Backlog({ rows }: { rows: RecordsResponse["backlog"] }) {
  return (
    <Table
      label="Leads"
      rows={rows}
      columns={[
        { title: "Lead", kind: "words", cell: ({ name }) => <b>{name}</b> },
        { title: "Status", cell: ({ status }) => <Badge state={status} /> },
        { title: "Note", kind: "prose", cell: ({ note }) => note },
        { title: "After", kind: "words muted", cell: ({ after }) => after.join(", ") },
        { title: "Search", kind: "name optional muted", cell: ({ search }) => search },
      ]}
    />
  );
}

export function Verifications({ rows, mission }: { rows: RecordsResponse["verifications"]; mission: string }) {
  return (
    <Table
      label="Verifications"
      rows={rows}
      idOf={({ id }) => id}
      columns={[
        { title: "Proposal", kind: "name", cell: ({ id }) => <ProposalLink mission={mission} id={id} /> },
        { title: "Of", kind: "name", cell: ({ kind, name }) => titleOf(kind, name) },
        { title: "Verdict", cell: ({ accepted }) => <Badge state={accepted ? "accepted" : "rejected"} /> },
        {
          title: "About",
          kind: "fill",
          cell: ({ reason, value }) => (reason ? <p>{reason}</p> : <TextPreview json={value} />),
        },
        { title: "By", kind: "words muted", cell: ({ by }) => by.map(({ name }) => name).join(", ") },
        { title: "Evidence", kind: "name optional muted", cell: ({ evidence }) => evidence.join(", ") },
        { title: "Rubric", kind: "name optional muted", cell: ({ rubric }) => <code>{rubric}</code> },
      ]}
    />
  );
}
