// One life of a simulated process. All that reaches it comes in a turn of its own, so it can be frozen or cut off.
import type { Cancel, Clock } from "../../infra/time/clock.ts";
import type { World } from "./world.ts";

export class Process {
  readonly name: string;
  readonly world: World;
  readonly clock: Clock;
  /** A dead process finishes its turn, but nothing that it does reaches the log or the target. */
  dead = false;
  skewMs = 0;
  readonly onDeath: (() => void)[] = [];
  readonly onFreeze: ((forMs: number) => void)[] = [];
  #frozenUntil = 0;

  constructor(name: string, world: World) {
    this.name = name;
    this.world = world;
    this.clock = {
      now: () => world.clock.now() + this.skewMs,
      after: (delayMs, run) => this.after(delayMs, run),
      soon: (run) => void this.after(0, run),
      random: (bytes) => world.random.bytes(bytes),
    };
  }

  get frozenForMs(): number {
    return Math.max(0, this.#frozenUntil - this.world.clock.now());
  }

  after(delayMs: number, run: () => void): Cancel {
    const turn = () => {
      if (this.dead) return;
      if (this.frozenForMs > 0) {
        cancel = this.world.clock.after(this.frozenForMs, turn);
      } else {
        this.world.running = this;
        run();
      }
    };
    let cancel = this.world.clock.after(delayMs, turn);
    return () => cancel();
  }

  /** Settles like `answer`, in a turn of this process. */
  receive<T>(answer: Promise<T>, delayMs: () => number): Promise<T> {
    return new Promise((resolve, reject) => {
      answer.then(
        (value) => this.after(delayMs(), () => resolve(value)),
        (error) => this.after(delayMs(), () => reject(error)),
      );
    });
  }

  freeze(forMs: number): void {
    if (this.dead || this.frozenForMs > 0) return;
    this.#frozenUntil = this.world.clock.now() + forMs;
    for (const listener of this.onFreeze) listener(forMs);
  }

  kill(): void {
    if (this.dead) return;
    this.dead = true;
    for (const listener of this.onDeath) listener();
  }
}

export const never = <T>() => new Promise<T>(() => {});
