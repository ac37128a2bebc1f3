// Modal dialogs. The browser's own element traps the focus, and closes on Escape. A dialog is drawn apart from the
// page that opened it, with the values that it was opened with, so no change in the colony can alter or remove it.
import type { ComponentChildren, VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { refresh } from "../live.ts";
import { letGo, showChanges } from "../steady.ts";
import { announce } from "./notices.tsx";

let setOpenDialog: ((dialog: VNode | undefined) => void) | undefined;

export function openDialog(dialog: VNode): void {
  setOpenDialog?.(dialog);
}

export function closeDialog(): void {
  setOpenDialog?.(undefined);
}

export function DialogHost() {
  const [dialog, setDialog] = useState<VNode | undefined>(undefined);
  setOpenDialog = setDialog;
  return dialog ?? null;
}

interface DialogProps {
  title: string;
  children: ComponentChildren;
}

/** Give it to `openDialog`. */
export function Dialog({ title, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it before it is removed is what gives the focus back.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-labelledby="dialog-title" onCancel={closeDialog}>
      <h2 id="dialog-title">{title}</h2>
      {children}
    </dialog>
  );
}

interface CommandProps extends DialogProps {
  verb: string;
  danger?: boolean;
  /** Sends the command, and resolves with the words that confirm it. What it throws is shown, and the form stays. */
  send(field: (name: string) => string): Promise<string>;
}

/**
 * Nothing in the console changes the colony but through one of these. Only its button and Ctrl+Enter send the command.
 * Enter in a field does not, because a sentence typed into the wrong window can open a dialog and end in Enter.
 */
export function CommandDialog({ title, verb, danger, send, children }: CommandProps) {
  const form = useRef<HTMLFormElement>(null);
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState("");

  async function confirm(): Promise<void> {
    if (sending || !form.current?.reportValidity()) return;
    setSending(true);
    const fields = new FormData(form.current);
    try {
      announce(await send((name) => String(fields.get(name) ?? "")));
      // The person may have closed this dialog while it was sending, and opened another.
      if (!form.current) return;
      closeDialog();
      letGo();
      void refresh().then(showChanges);
    } catch (error) {
      const { message } = error as Error;
      if (!form.current) return announce(message, "bad");
      setProblem(message);
      setSending(false);
      // If the focus stayed on the button, the next space that is typed would send the command again.
      form.current.querySelector<HTMLElement>("textarea, input[name=note]")?.focus();
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!event.repeat) void confirm();
  }

  function onClick({ detail: clicks }: MouseEvent): void {
    // The second half of a double click may be meant for the button that opened this dialog.
    if (clicks < 2) void confirm();
  }

  return (
    <Dialog title={title}>
      <form ref={form} onSubmit={(event) => event.preventDefault()} onKeyDown={onKeyDown}>
        {children}
        <footer>
          <button type="button" class="button" aria-keyshortcuts="Escape" onClick={closeDialog}>
            Back
          </button>
          <button
            type="button"
            class={`button ${danger ? "danger" : "primary"}`}
            aria-keyshortcuts="Control+Enter"
            aria-busy={sending}
            onClick={onClick}
          >
            {verb}
          </button>
        </footer>
        {problem && (
          <p class="callout bad" role="alert">
            {problem}
          </p>
        )}
      </form>
    </Dialog>
  );
}

export function NoteField({ label, hint, required }: { label: string; hint: string; required?: true }) {
  return (
    <label class="field">
      {label}
      <input name="note" maxLength={4_000} required={required} autocomplete="off" autofocus />
      <small>{hint}</small>
    </label>
  );
}

/** Reads what a person typed as JSON, and refuses a number that would not be sent as typed. */
export function parseField(name: string, text: string): unknown {
  try {
    return JSON.parse(text, (key, value: unknown) => {
      if (typeof value !== "number" || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return value;
      throw new Error(`${key || "the number"} is too large to keep its digits; write it as a string`);
    });
  } catch (error) {
    throw new Error(`The ${name} cannot be read as JSON: ${(error as Error).message}.`);
  }
}
