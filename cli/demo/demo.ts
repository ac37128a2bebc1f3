// `pawl demo`. Every outcome that it prints is read from the log or from the payment service's books.
import { existsSync, mkdtempSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { InputError } from "../../schemas/errors.ts";
import type { MissionResult } from "../../sdk/runtime/client/results.ts";
import { auditLog } from "../../sdk/runtime/reports/audit.ts";
import { printJson } from "../output/terminal.ts";
import { visiting } from "../process/with-log.ts";
import { Narrator } from "./narrator.ts";
import { type Payment, startPayments, totalCents } from "./payments.ts";
import { DemoProcess } from "./process.ts";

const CRASH = { ticket: "T4", orderId: "A-104" };

export async function demo(flags: { data?: string; json?: boolean }): Promise<void> {
  const data = flags.data ? resolve(flags.data) : mkdtempSync(join(tmpdir(), "pawl-demo-"));
  if (existsSync(join(data, "log.db"))) throw new InputError(`${data} holds a log. The demo needs a new one.`);
  const narrator = flags.json ? undefined : await Narrator.create();
  let interrupted: Payment | undefined;
  const service = await startPayments(async (payment) => {
    if (interrupted || payment.orderId !== CRASH.orderId) return;
    interrupted = payment;
    await desk.kill();
  });
  const desk = new DemoProcess(data, service.url);
  try {
    narrator?.opening(service.url);
    const { killed, pid } = await desk.run();
    if (!killed || !interrupted) throw new Error(`The run ended without paying ${CRASH.orderId}.`);
    narrator?.crash(pid, interrupted);

    const { results: resumed } = await desk.run();
    narrator?.results(resumed);
    narrator?.recovery(CRASH.ticket, (await desk.pawl("explain", CRASH.ticket)).lines);

    const waiting = resumed.filter(({ status }) => status === "waiting");
    for (const id of waiting.flatMap((result) => result.waiting?.flatMap((wait) => wait.id ?? []) ?? [])) {
      const approval = ["approve", id, "--by", "demo", "--role", "finance"];
      narrator?.approval(approval);
      await desk.pawl(...approval);
    }
    const { results } = await desk.run();
    narrator?.results(results.filter(({ id }) => waiting.some((result) => result.id === id)));

    const books = compare(service.payments, results);
    const audit = await visiting({ data }, ({ host }) => auditLog(host.hub));
    const ok = audit.ok && books.duplicates === 0 && books.unmatched === 0;
    if (narrator) narrator.closing({ payments: service.payments, ...books }, audit, data);
    else printJson({ ok, worker: "scripted", killedDuring: interrupted.paymentId, ...books, audit, data });
    process.exitCode = ok ? 0 : 1;
  } finally {
    service.close();
  }
}

/** Each order is owed one refund at most, so a second is a duplicate whatever its key. */
export function compare(payments: Payment[], results: MissionResult[]) {
  const logged = results.flatMap(({ effects }) =>
    effects.flatMap(({ status, key }) => (status === "applied" ? key : [])),
  );
  const paid = payments.map(({ key }) => key);
  return {
    paid: payments.length,
    paidCents: totalCents(payments),
    duplicates: payments.length - new Set(payments.map(({ orderId }) => orderId)).size,
    /** On one side's books and not on the other's. */
    unmatched: [...paid, ...logged].filter((key) => !paid.includes(key) || !logged.includes(key)).length,
    refused: results.flatMap(({ refusals }) => refusals).length,
  };
}
