// How far a long command is, on stderr: one line that is redrawn on a terminal, and now and then a new one elsewhere.
import { printable, remark } from "./terminal.ts";

const { isTTY } = process.stderr;
const EVERY_MS = isTTY ? 500 : 5_000;

export class ProgressLine {
  readonly #timer = setInterval(() => this.tick(), EVERY_MS / 5).unref();
  readonly #describe: () => string;
  #shownAt = performance.now();
  #drawn = false;

  constructor(describe: () => string) {
    this.#describe = describe;
  }

  /** Work that keeps timers from running calls this itself. */
  tick(): void {
    if (performance.now() - this.#shownAt < EVERY_MS) return;
    this.#shownAt = performance.now();
    this.#drawn = isTTY;
    if (isTTY) process.stderr.write(`\r${printable(this.#describe()).slice(0, process.stderr.columns - 1)}\x1b[K`);
    else remark(this.#describe());
  }

  /** Call before printing anything else. */
  clear(): void {
    if (this.#drawn) process.stderr.write("\r\x1b[K");
    this.#drawn = false;
  }

  stop(): void {
    clearInterval(this.#timer);
    this.clear();
  }
}
