// Modal dialogs. The browser's own element traps the focus, and closes on Escape.
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { refresh } from "../live.ts";
import { announce } from "./notices.tsx";

interface DialogProps {
  title: string;
  onClose(): void;
  children: ComponentChildren;
}

export function Dialog({ title, onClose, children }: DialogProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    // Closing it before it is removed is what gives the focus back.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} aria-labelledby="dialog-title" onCancel={onClose}>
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

/** Nothing in the console changes the colony but through one of these, so no stray key does. */
export function CommandDialog({ verb, danger, send, children, ...dialog }: CommandProps) {
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState("");

  async function submit(form: HTMLFormElement): Promise<void> {
    if (sending) return;
    setSending(true);
    const fields = new FormData(form);
    try {
      announce(await send((name) => String(fields.get(name) ?? "")));
      dialog.onClose();
    } catch (error) {
      setProblem((error as Error).message);
      setSending(false);
    }
    refresh();
  }

  return (
    <Dialog {...dialog}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void submit(event.currentTarget);
        }}
      >
        {children}
        {problem && (
          <p class="callout bad" role="alert">
            {problem}
          </p>
        )}
        <footer>
          <button type="button" class="button" aria-keyshortcuts="Escape" onClick={dialog.onClose}>
            Back
          </button>
          <button type="submit" class={`button ${danger ? "danger" : "primary"}`} aria-busy={sending}>
            {verb}
          </button>
        </footer>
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
