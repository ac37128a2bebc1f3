// The faults, each of which also mends what it broke. Several may be under way at once, on different victims.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { LocalKafka } from "../../scripts/kafka/local.ts";
import { registryFolder, startRegistry } from "../../scripts/kafka/registry.ts";
import { stopServer } from "../../scripts/kafka/servers.ts";
import type { Random } from "../simulation/random.ts";
import type { Copy } from "./copy.ts";

/** A group's session lasts 6 s. */
const STOPPED_FOR_MS = 8_000;
const DOWN_FOR_MS = 4_000;

export interface Fault {
  kind: string;
  /** No other fault touches these meanwhile. */
  victims: unknown[];
  name: string;
  strike(): Promise<void>;
}

export interface Stage {
  folder: string;
  kafka: LocalKafka;
  copies: Copy[];
  random: Random;
}

/** Every kind comes within the first seven, so that a short run has them all. */
export function* faultsOn(stage: Stage): Generator<Fault, never> {
  const { copies, random } = stage;
  const executors = copies.filter(({ name }) => name.startsWith("executor"));
  const [executor, anyone] = [() => random.pick(executors), () => random.pick(copies)];
  for (;;) {
    yield kill(executor());
    yield loseRegistry(stage);
    yield loseBroker(stage);
    yield freeze(executor());
    yield kill(anyone(), "and lose caches");
    yield freeze(anyone());
    const [service] = anyone().name.split("-");
    yield roll(copies.filter(({ name }) => name.startsWith(`${service}-`)));
    for (let round = 0; round < 3; round++) {
      yield kill(anyone());
      yield random.chance(0.5) ? kill(executor()) : freeze(executor());
      yield random.chance(0.5) ? kill(anyone()) : freeze(anyone());
    }
  }
}

function kill(copy: Copy, also?: "and lose caches"): Fault {
  async function strike() {
    await copy.stop("SIGKILL");
    if (also) rmSync(join(copy.data, "cache"), { recursive: true, force: true });
    await copy.start();
  }
  return { kind: also ? `SIGKILL ${also}` : "SIGKILL", victims: [copy], name: copy.name, strike };
}

function freeze(copy: Copy): Fault {
  async function strike() {
    copy.signal("SIGSTOP");
    await sleep(STOPPED_FOR_MS);
    copy.signal("SIGCONT");
  }
  return { kind: "SIGSTOP", victims: [copy], name: copy.name, strike };
}

function roll(copies: Copy[]): Fault {
  async function strike() {
    for (const copy of copies) {
      const code = await copy.stop("SIGTERM");
      if (code) copy.ownExits.push(`${copy.name}: it left with code ${code} on SIGTERM`);
      await copy.start();
    }
  }
  return { kind: "rolling restart", victims: copies, name: copies.map(({ name }) => name).join(", "), strike };
}

/** One at a time: two of three must stay in sync for a write to be acknowledged. */
function loseBroker({ kafka, random }: Stage): Fault {
  const node = random.below(kafka.brokers.length);
  async function strike() {
    await kafka.kill(node);
    await sleep(DOWN_FOR_MS);
    await kafka.restart(node);
  }
  return { kind: "broker loss", victims: ["brokers"], name: `broker ${node}`, strike };
}

function loseRegistry({ kafka, folder }: Stage): Fault {
  async function strike() {
    await stopServer(registryFolder(folder), "SIGKILL");
    await sleep(DOWN_FOR_MS);
    await startRegistry({ directory: folder, port: Number(new URL(kafka.registry).port) });
  }
  return { kind: "registry outage", victims: ["registry"], name: "registry", strike };
}
