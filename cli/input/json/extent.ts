// Finds where a JSON value ends without parsing it, in text that may arrive in pieces.
import { MAX_DEPTH } from "../../../schemas/values/json.ts";

export const TOO_DEEP = `nested over ${MAX_DEPTH} levels deep`;

export class Extent {
  /** How many keys the value has so far, at every depth. */
  keyCount = 0;
  isTooDeep = false;
  #depth = 0;
  #inString = false;
  #escaped = false;

  /** Goes on from `start`. Returns the index just past the value, or undefined if it needs more text. */
  scan(text: string, start: number): number | undefined {
    for (let index = start; index < text.length; index++) {
      const character = text[index];
      if (this.#inString) {
        // No string spans lines. Stopping here keeps one lost quote from swallowing the rest of the file.
        if (character === "\n") return index + 1;
        if (this.#escaped) this.#escaped = false;
        else if (character === "\\") this.#escaped = true;
        else if (character === '"') {
          this.#inString = false;
          if (this.#depth === 0) return index + 1;
        }
      } else if (character === '"') this.#inString = true;
      else if (character === ":") this.keyCount++;
      else if (character === "{" || character === "[") {
        this.isTooDeep = ++this.#depth > MAX_DEPTH;
        if (this.isTooDeep) return index;
      } else if (character === "}" || character === "]") {
        if (this.#depth === 0) return index;
        if (--this.#depth === 0) return index + 1;
      } else if (this.#depth === 0 && (character === "," || character === "\n")) return index;
    }
    return undefined;
  }
}
