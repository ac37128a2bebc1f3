// The demo's words.
import { join } from "node:path";
import { styleText } from "node:util";
import { z } from "zod";
import { counted } from "../../reports/pages/figures.ts";
import type { MissionResult } from "../../sdk/runtime/client/results.ts";
import type { Audit } from "../../sdk/runtime/reports/audit.ts";
import { openInput } from "../input/rows.ts";
import { print, printable, printTable } from "../output/terminal.ts";
import type { Payment } from "./payments.ts";
import { EXAMPLE } from "./process.ts";

const Ticket = z.object({ complaint: z.string() });
const Refund = z.object({ orderId: z.string(), amountCents: z.int() });

const dollars = (cents: number) => `$${(cents / 100).toFixed(2)}`;

function styled(style: "bold" | "green" | "red" | "yellow", text: string): void {
  const colours = process.stdout.isTTY && process.stdout.hasColors();
  process.stdout.write(`${colours ? styleText(style, printable(text)) : printable(text)}\n`);
}

function refund(input: unknown): string {
  const { amountCents, orderId } = Refund.parse(input);
  return `${dollars(amountCents).padStart(7)} on ${orderId}`;
}

export class Narrator {
  readonly #complaints = new Map<string, string>();
  #step = 0;

  static async create(): Promise<Narrator> {
    const narrator = new Narrator();
    const tickets = await openInput(join(EXAMPLE, "tickets.csv"), Ticket);
    for await (const { id, input } of tickets.rows()) narrator.#complaints.set(id ?? "", Ticket.parse(input).complaint);
    tickets.close();
    return narrator;
  }

  opening(url: string): void {
    styled("bold", "A refund desk on Pawl");
    print();
    print("The worker is scripted: it is no language model, but it makes a model's mistakes.");
    print(`The payment service is a real HTTP server, at ${url}. It pays whatever`);
    print("it is sent, as often as it is sent. Only Pawl stands between the two.");
    this.#heading(`Run ${counted(this.#complaints.size, "ticket")}, and kill the runtime in the middle of a payment`);
    print("   $ pawl run colony.ts --input tickets.csv");
  }

  crash(pid: number | undefined, { amountCents, orderId }: Payment): void {
    print(`   The service has paid ${dollars(amountCents)} on ${orderId}, and has not answered yet.`);
    styled("red", `   Process ${pid} was killed with SIGKILL. It never heard that the money moved.`);
    this.#heading("Run the same command again");
  }

  results(results: MissionResult[]): void {
    for (const { id, refusals, effects, waiting = [] } of results) {
      print(`   ${id} "${this.#complaints.get(id)}"`);
      for (const { input, reason } of refusals) styled("red", `      refused ${refund(input)}  ${reason}`);
      for (const { input, status } of effects) {
        styled("green", `      ${status === "applied" ? "paid   " : status} ${refund(input)}`);
      }
      for (const { reason } of waiting) styled("yellow", `      waits: ${reason}`);
    }
  }

  /** `story` is the output of `pawl explain --json`. */
  recovery(ticket: string, story: string[]): void {
    this.#heading("Ask the log what became of the interrupted payment");
    print(`   $ pawl explain ${ticket}    (the executor's lines)`);
    for (const { topic, at, text } of story.map((line) => JSON.parse(line))) {
      if (topic === "effects" && text) print(`   ${at.slice(11, 23)}  ${text}`);
    }
  }

  approval(args: string[]): void {
    this.#heading("Approve the large refund, as a person would, and run once more");
    print(`   $ pawl ${args.join(" ")}`);
  }

  closing(books: { payments: Payment[]; duplicates: number; unmatched: number }, audit: Audit, data: string): void {
    const { payments, duplicates, unmatched } = books;
    this.#heading("Count the payment service's own books, and audit the log");
    printTable(
      payments.map((payment) => [payment.paymentId, refund(payment)]),
      "   ",
    );
    const count = `${counted(payments.length, "payment")}, ${counted(duplicates, "duplicate")}`;
    styled(duplicates + unmatched === 0 ? "green" : "red", `   ${count}, ${unmatched} that differ from the log.`);
    const checked = `${counted(audit.records, "signed record")} checked, ${counted(audit.decisions, "decision")} recomputed`;
    styled(audit.ok ? "green" : "red", `   Audit ${audit.ok ? "clean" : "FAILED"}: ${checked}.`);
    for (const problem of audit.problems) print(`   ${problem}`);
    print();
    printTable([
      ["The code and policy:", EXAMPLE],
      ...(process.env.npm_lifecycle_event === "start" ? [["To put pawl on your PATH:", "npm link"]] : []),
      ["One ticket's story:", `pawl explain T2 --data ${data}`],
      ["A colony of your own:", "pawl init my-colony"],
    ]);
  }

  #heading(text: string): void {
    print();
    styled("bold", `${++this.#step}. ${text}`);
  }
}
