// A place in a stream of JSON text. It holds no more of the stream than the value that is being read.
import { MAX_ROW_CHARACTERS, ROW_TOO_LONG } from "../limits.ts";
import { quote, type Report } from "../report.ts";
import { countNewlines } from "../text.ts";
import { Extent, TOO_DEEP } from "./extent.ts";

export class Cursor {
  line = 1;
  #text = "";
  #at = 0;
  readonly #pieces: AsyncIterator<string>;
  readonly #report: Report;

  constructor(pieces: AsyncIterable<string>, report: Report) {
    this.#pieces = pieces[Symbol.asyncIterator]();
    this.#report = report;
  }

  /** Skips white space and returns the next character without taking it. */
  async peek(): Promise<string | undefined> {
    do {
      for (; this.#at < this.#text.length; this.#at++) {
        const character = this.#text[this.#at];
        if (character === "\n") this.line++;
        else if (character !== " " && character !== "\t" && character !== "\ufeff") return character;
      }
    } while (await this.#fill());
    return undefined;
  }

  /** Takes the next character if it is this one. */
  async skip(character: string): Promise<boolean> {
    if ((await this.peek()) !== character) return false;
    this.#at++;
    return true;
  }

  /** Takes the text of the value that `peek` has reached. */
  async value(): Promise<string> {
    const text = await this.#extent(0);
    if (text === "") throw this.unexpected("a value");
    this.#at += text.length;
    this.line += countNewlines(text);
    return text;
  }

  /** The text of the first item of the array that `peek` has reached. Nothing is taken. */
  async firstItem(): Promise<string> {
    let offset = 1;
    do {
      while (/\s/.test(this.#text[this.#at + offset] ?? "")) offset++;
    } while (this.#at + offset >= this.#text.length && offset <= MAX_ROW_CHARACTERS && (await this.#fill()));
    return this.#extent(offset);
  }

  unexpected(expected: string): Error {
    const rest = this.#text.slice(this.#at, this.#at + 30).split("\n")[0];
    const found = rest ? quote(rest) : "the end of the file";
    return this.#report.fatal({ line: this.line }, `not valid JSON: expected ${expected}, found ${found}`);
  }

  async #extent(offset: number): Promise<string> {
    const extent = new Extent();
    let end = extent.scan(this.#text, this.#at + offset);
    while (end === undefined) {
      const scanned = this.#text.length - this.#at;
      if (scanned > MAX_ROW_CHARACTERS || !(await this.#fill())) break;
      end = extent.scan(this.#text, scanned);
    }
    const text = this.#text.slice(this.#at + offset, end);
    if (extent.isTooDeep) throw this.#report.fatal({ line: this.line }, TOO_DEEP);
    if (text.length <= MAX_ROW_CHARACTERS) return text;
    throw this.#report.fatal({ line: this.line }, `${ROW_TOO_LONG}, or a bracket in it is never closed`);
  }

  async #fill(): Promise<boolean> {
    const piece = await this.#pieces.next();
    if (piece.done) return false;
    this.#text = this.#text.slice(this.#at) + piece.value;
    this.#at = 0;
    return true;
  }
}
