// Checks a whole log: every signature, every chain, what each journal says of the others, and every decision.
import { fingerprintOf } from "../../../infra/keys/signer.ts";
import type { Core, CoreState } from "../../../infra/shell/core.ts";
import { HEAD_HASH_DIGITS, lostTail, witnessesOf } from "../../../infra/shell/heads.ts";
import { START } from "../../../infra/stream/chain.ts";
import type { Hub } from "../../../infra/stream/hub.ts";
import { placeName } from "../../../infra/stream/reader.ts";
import { LogError } from "../../../schemas/errors.ts";
import { isJournal, type Journal, partitionsOf, TOPICS, type Topic } from "../../../schemas/topics.ts";
import { replay } from "./replay.ts";
import { scan } from "./scan.ts";

export interface Audit {
  ok: boolean;
  logId: string;
  /** Compare it with the one you were given when the log was created: whoever holds the root key can sign anything. */
  rootFingerprint: string;
  records: number;
  decisions: number;
  /** Each names a topic and an offset. */
  problems: string[];
  /** Records that no service acted on, and that harm nothing. */
  setAside: string[];
}

export type AnyCore = { [J in Journal]: Core<J, CoreState> }[Journal];

const MAX_LISTED = 100;

export async function audit(hub: Hub, cores: AnyCore[], onProgress?: (records: number) => void): Promise<Audit> {
  const rootFingerprint = fingerprintOf(hub.keyring.genesis?.rootKey ?? "");
  const report: Audit = {
    ok: true,
    logId: hub.logId,
    rootFingerprint,
    records: 0,
    decisions: 0,
    problems: [],
    setAside: [],
  };
  const list = (lines: string[], line: string) =>
    lines.length < MAX_LISTED && !lines.includes(line) && lines.push(line);
  const noting = (check: Promise<unknown>) =>
    check.catch((error) => {
      if (!(error instanceof LogError)) throw error;
      list(report.problems, error.message);
    });

  async function checkTopic(topic: Topic, partition: number): Promise<void> {
    const address = hub.address(topic, partition);
    const witnesses = isJournal(topic) ? await witnessesOf(hub, topic, partition) : [];
    const unseen = new Set(witnesses.map(({ hash }) => hash).filter(Boolean));
    let last = START;
    for await (const { cursor, setAside } of scan(hub, topic, partition)) {
      if (setAside) list(report.setAside, `${placeName(address, cursor.offset - 1)}: ${setAside}.`);
      unseen.delete(cursor.head.slice(0, HEAD_HASH_DIGITS));
      last = cursor;
      report.records++;
      onProgress?.(report.records);
    }
    for (const offset of last.suspects.filter((suspect) => !hub.keyring.isVoided(address, suspect))) {
      list(
        report.problems,
        `${placeName(address, offset)}: it is unreadable, and no later record shows that it was junk.`,
      );
    }
    for (const witness of witnesses) {
      if (witness.count > last.count) list(report.problems, lostTail(witness, partition, last));
      else if (unseen.has(witness.hash))
        list(report.problems, `${topic}[${partition}] is not the chain that ${witness.witness} read.`);
    }
  }

  for (const offset of hub.keyring.setAside)
    list(report.setAside, `keys[0] offset ${offset}: the root did not sign it.`);
  for (const topic of TOPICS.filter((name) => name !== "keys")) {
    for (let partition = 0; partition < partitionsOf(topic, hub.partitions); partition++) {
      await noting(checkTopic(topic, partition));
      const core = cores.find(({ journal }) => journal === topic) as Core<Journal, CoreState> | undefined;
      if (!core) continue;
      const end = await hub.log.end(topic, partition);
      await noting(replay(hub, core, partition, end, () => report.decisions++));
    }
  }
  return { ...report, ok: report.problems.length === 0 };
}
