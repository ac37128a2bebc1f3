// Turns the bytes of a user's file into text. The encoding is never guessed, because a wrong guess reads as other letters.
import { InputError } from "../../schemas/errors.ts";

const BYTE_ORDER_MARKS = { efbbbf: "utf-8", fffe: "utf-16le", feff: "utf-16be" };

/** Decodes a file piece by piece. A byte-order mark at its `start` overrides `encoding`, as it does in a browser. */
export class Decoder {
  readonly encoding: string;
  readonly #strict;
  /** Shows where the strict decoder failed, which its error does not say. */
  readonly #lenient;

  constructor(start: Buffer, encoding = "utf-8") {
    const marked = Object.entries(BYTE_ORDER_MARKS).find(([mark]) => start.toString("hex", 0, 3).startsWith(mark));
    this.#strict = new TextDecoder(marked?.[1] ?? encoding, { fatal: true });
    this.#lenient = new TextDecoder(this.#strict.encoding);
    this.encoding = this.#strict.encoding.toUpperCase();
  }

  /** If `failed`, the text ends where the bytes stop being text in this encoding. No text file holds a zero. */
  decode(bytes: Buffer, isLast: boolean): { text: string; failed: boolean } {
    // Always as a stream: otherwise Node 20 reads Windows-1252 as Latin-1, which has no € and no curly quotes.
    const shown = this.#lenient.decode(bytes, { stream: true });
    try {
      const text = this.#strict.decode(bytes, { stream: true }) + (isLast ? this.#strict.decode() : "");
      const zeroAt = text.indexOf("\0");
      return zeroAt < 0 ? { text, failed: false } : { text: text.slice(0, zeroAt), failed: true };
    } catch {
      return { text: shown.split(/[\0\ufffd]/, 1).join(""), failed: true };
    }
  }
}

/** A whole file in UTF-8, or in UTF-16 with a byte-order mark, with every line end as \n. `name` is for the error. */
export function decodeText(bytes: Buffer, name: string): string {
  const decoder = new Decoder(bytes);
  const decoded = decoder.decode(bytes, true);
  const text = withNewlines(decoded.text);
  if (!decoded.failed) return text;
  const line = text.split("\n").length;
  throw new InputError(`${name}:${line}: this line is not ${decoder.encoding} text; save the file as UTF-8`);
}

export function withNewlines(text: string): string {
  return text.replace(/\r\n?/g, "\n");
}
