import { capitalized } from "../format.ts";
import { command } from "../http.ts";
import { CommandDialog, NoteField, parseField } from "../parts/dialog.tsx";
import { Value } from "../parts/value.tsx";
import type { ApiApproval } from "../shapes.ts";
import { visible } from "../visible.ts";

const CONFIRMATIONS = { approve: "Approved", reject: "Rejected", change: "Changed" };

export type ApprovalChoice = keyof typeof CONFIRMATIONS;

interface AnswerProps {
  approval: ApiApproval;
  answer: ApprovalChoice;
  onAnswered(): void;
}

export function AnswerDialog({ approval: { id, action, mission, input }, answer, onAnswered }: AnswerProps) {
  const verb = capitalized(answer);
  const what = `${action} in ${mission}`;
  const text = visible(JSON.stringify(input, null, 2));

  async function send(field: (name: string) => string): Promise<string> {
    const body = { note: field("note"), ...(answer === "change" && { input: parseField("input", field("input")) }) };
    const path = `approvals/${encodeURIComponent(id)}/${answer}`;
    const confirmation = await command(path, body, `${CONFIRMATIONS[answer]} ${what}.`);
    onAnswered();
    return confirmation;
  }

  return (
    <CommandDialog title={`${verb} ${what}?`} verb={verb} danger={answer === "reject"} send={send}>
      {answer === "change" ? (
        <label class="field">
          Input
          <textarea
            name="input"
            rows={Math.min(16, text.split("\n").length + 1)}
            spellcheck={false}
            defaultValue={text}
            autofocus
          />
          <small>The council judges it afresh, and you cannot approve it yourself.</small>
        </label>
      ) : (
        <div class="well">
          <Value value={input} />
        </div>
      )}
      <NoteField
        label="Note"
        hint={answer === "approve" ? "It goes on record." : "It goes on record, and to the worker."}
      />
    </CommandDialog>
  );
}
