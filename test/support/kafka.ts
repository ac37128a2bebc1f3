// What a `*.kafka.test.ts` file needs: the broker and registry that the whole run shares.
import { randomBytes } from "node:crypto";
import { describe, inject } from "vitest";

export interface TestKafka {
  brokers: string[];
  registry: string;
}

declare module "vitest" {
  interface ProvidedContext {
    /** Null when this machine has no way to run Kafka. */
    kafka: TestKafka | null;
    canStartKafka: boolean;
  }
}

export const kafka: TestKafka | undefined = inject("kafka") ?? undefined;

/** A suite that uses the shared broker. It is skipped where there is none. */
export function describeKafka(title: string, suite: () => void): void {
  describeIf(kafka !== undefined, title, suite);
}

/** A suite that starts brokers of its own, to secure or kill them. That takes Java, even where Docker runs. */
export function describeOwnKafka(title: string, suite: () => void): void {
  describeIf(inject("canStartKafka"), title, suite);
}

function describeIf(canRun: boolean, title: string, suite: () => void): void {
  // In any other file the setup has not run, and the suite would be skipped without a word.
  if (inject("kafka") === undefined) throw new Error(`"${title}" needs Kafka, so name its file *.kafka.test.ts.`);
  describe.skipIf(!canRun)(title, suite);
}

/** A topic prefix that no other test has used. */
export function freshPrefix(): string {
  return `test-${randomBytes(6).toString("hex")}`;
}
