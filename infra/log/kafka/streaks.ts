// Where this process has lately been the only writer. There, a poll would only fetch what it has just sent.

/** This many records in a row show that nobody else is writing just now. */
const ALONE_AFTER_RECORDS = 16;

export class Streaks {
  readonly #byPlace = new Map<string, { end: number; length: number }>();

  /** This process's append was acknowledged at `offset`. */
  extend(place: string, offset: number): void {
    const streak = this.#byPlace.get(place);
    this.#byPlace.set(place, { end: offset + 1, length: streak?.end === offset ? streak.length + 1 : 1 });
  }

  /** Whether the record at `offset` will likely be its own. A fetch may overtake the acknowledgement of the one before. */
  reaches(place: string, offset: number): boolean {
    const { end = 0, length = 0 } = this.#byPlace.get(place) ?? {};
    return length >= ALONE_AFTER_RECORDS && (offset === end || offset === end + 1);
  }
}
