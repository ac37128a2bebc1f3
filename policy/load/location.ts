// A place in a policy file, against which problems are reported.

export type PolicyPath = (string | number)[];

export interface Problem {
  path: PolicyPath;
  /** The key at the path, the start of its value, or an offset into the value's text. */
  at: "key" | "value" | number;
  cause: string;
}

export class PolicyLocation {
  readonly #problems: Problem[];
  readonly #path: PolicyPath;
  readonly #note: string;

  constructor(problems: Problem[], path: PolicyPath = [], note = "") {
    this.#problems = problems;
    this.#path = path;
    this.#note = note;
  }

  in(...steps: PolicyPath): PolicyLocation {
    return new PolicyLocation(this.#problems, [...this.#path, ...steps], this.#note);
  }

  /** The same place, whose problems and those below it begin with this note. */
  noting(note: string): PolicyLocation {
    return new PolicyLocation(this.#problems, this.#path, note);
  }

  report(cause: string, at: Problem["at"] = "value"): void {
    this.#problems.push({ path: this.#path, at, cause: this.#note + cause });
  }
}
