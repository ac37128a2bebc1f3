// Turns one partition's `verdicts` journal and votes into rows, once its missions have been read.

import { entry } from "../../policy/policy.ts";
import type { Of } from "../../schemas/batches.ts";
import type { Catalog } from "../../schemas/definitions/catalog.ts";
import { isDrawn } from "../../schemas/definitions/labels.ts";
import { type Cost, type Payload, type ProposalKind, unpack } from "../../schemas/events/parts.ts";
import type { VerdictEvent } from "../../schemas/events/verdicts.ts";
import type { VerifierEvent } from "../../schemas/events/votes.ts";
import { originOf } from "../../schemas/ids.ts";
import { digest } from "../../schemas/values/digest.ts";
import { checksOf, type Rubric } from "../reliability/gates.ts";
import { grantId, type ScratchDatabase, sampleOf } from "./scratch.ts";

type AttemptOwner = { try: number; task: number; mission: number; worker: string; attempt: number };

interface OpenProposal {
  kind: ProposalKind;
  name: string;
  value: Payload;
  at: number;
  approved: boolean;
  consented: boolean;
}

export class VerdictsReader {
  readonly #scratch: ScratchDatabase;
  readonly #partition: number;
  readonly #open = new Map<string, OpenProposal>();
  /** The units of debt of each open mission that has any. */
  readonly #debts = new Map<string, number>();
  #inForce: Rubric | undefined;

  constructor(scratch: ScratchDatabase, partition: number) {
    this.#scratch = scratch;
    this.#partition = partition;
  }

  take(event: VerdictEvent, at: number): void {
    const open = "proposal" in event ? this.#open.get(event.proposal) : undefined;
    switch (event.type) {
      case "PolicyAdopted": {
        const catalog = event.catalog ? unpack(event.catalog) : this.#inForce?.catalog;
        this.#inForce = { ...(unpack(event.policy) as object), catalog } as unknown as Rubric;
        this.#scratch.rubrics.set(event.hash, this.#inForce);
        return;
      }
      case "CatalogAdopted":
        if (this.#inForce) this.#inForce.catalog = unpack(event.catalog) as unknown as Catalog;
        return;
      case "ProposalAdmitted":
        this.#open.set(event.proposal, {
          kind: event.kind,
          name: event.name,
          value: event.value,
          at,
          approved: false,
          consented: false,
        });
        return;
      case "CapsReserved":
        for (const { cap, amount } of event.charges)
          this.#scratch.run("replace into amounts values (?, ?, ?)", [event.proposal, cap, amount]);
        return;
      case "ProposalParked":
        return event.on === "unknown" ? this.#noteEffect(event.proposal, open, "unknown") : undefined;
      case "EffectQuestioned":
        return this.#scratch.run("replace into findings values (?, ?, 'unfounded')", [event.key, event.mission]);
      case "ProposalMatched":
        return event.refounds ? this.#scratch.run("delete from findings where key = ?", [event.key]) : undefined;
      case "QuestionClosed":
        return this.#scratch.run("delete from findings where key = ?", [event.key]);
      case "VotesRequested":
        return this.#asked(event, at);
      case "VoteNoted":
        if (open && event.opinion === "approve" && event.discounted === null) open.approved = true;
        return;
      case "ConsentGiven":
        if (open) open.consented = true;
        return;
      case "ProposalFulfilled":
      case "ProposalRefused":
      case "ProposalFailed":
        return this.#ended(event, open, at);
      case "SpendReserved":
        return this.#spent(event, event.reserved, []);
      case "SpendSettled":
        return this.#spent(event, event.used, event.answers);
      case "EvidenceRetracted":
        return this.#scratch.insert("retractions", { evidence: event.evidence });
      default:
        return this.#takeDebt(event, at);
    }
  }

  /** Votes are read from their inbox, because the council does not wait for votes that cannot change its verdict. */
  takeVote(event: VerifierEvent, verifier: string, at: number): void {
    if (event.type !== "VoteCast") return;
    const { proposal, opinion, model, fault, cost } = event;
    this.#scratch.run(
      `update votes set opinion = ?, model = ?, fault = ?, tokens = ?, micros = ?, tookMs = max(0, ? - asked)
       where proposal = ? and verifier = ? and opinion is null`,
      [opinion, model, fault, cost?.tokens ?? 0, cost?.costMicros ?? 0, at, proposal, verifier],
    );
  }

  #takeDebt(event: VerdictEvent, at: number): void {
    if (event.type === "DebtAdded") {
      this.#debts.set(event.mission, (this.#debts.get(event.mission) ?? 0) + 1);
      const sql = "insert into debts select part, id, ?, ?, null from missions where part = ? and name = ?";
      this.#scratch.run(sql, [event.cause, at, this.#partition, event.mission]);
    } else if (event.type === "DebtCleared") {
      const sql = "update debts set cleared = ? where part = ? and cause = ? and cleared is null";
      this.#scratch.run(sql, [at, this.#partition, event.cause]);
    } else if (event.type === "GrantNoted" && this.#debts.has(event.mission)) {
      const debt = this.#debts.get(event.mission) ?? 0;
      this.#scratch.run("update tries set debt = ? where id = ?", [debt, this.#tryOf(event.attempt)?.try ?? null]);
    } else if (event.type === "MissionCleared") {
      this.#debts.delete(event.mission);
    } else if (event.type === "ClosingNoted") {
      const share = this.#inForce?.containment?.labels?.missions ?? 0;
      if (isDrawn(event.mission, share))
        this.#scratch.run("update missions set drawn = ? where part = ? and name = ?", [
          share,
          this.#partition,
          event.mission,
        ]);
    }
  }

  #asked({ proposal, panel: { by, veto, shadow } }: Of<VerdictEvent, "VotesRequested">, asked: number): void {
    for (const verifier of [...by, ...veto, ...shadow]) {
      this.#scratch.insert("votes", { proposal, verifier, shadow: shadow.includes(verifier), asked });
    }
  }

  #ended(event: Of<VerdictEvent, keyof typeof STATUS>, open: OpenProposal | undefined, at: number): void {
    const scratch = this.#scratch;
    const { proposal: id, kind } = event;
    this.#open.delete(id);
    this.#noteEffect(id, open, STATUS[event.type]);
    const origin = this.#tryOf(originOf(id).attempt);
    if (!origin || kind === "spend" || kind === "undo" || kind === "join") return;
    const fulfilled = event.type === "ProposalFulfilled" ? event.value : undefined;
    const asked = open ?? (event.type === "ProposalRefused" ? event.unadmitted : undefined);
    const name = asked?.name ?? origin.worker;
    const text = (asked?.value ?? fulfilled)?.text ?? "null";
    const checks =
      this.#inForce && checksOf(this.#inForce, kind === "result" || kind === "claim" ? `${kind}s` : "actions", name);
    const share =
      kind === "result" ? (entry(this.#inForce?.containment?.labels?.results ?? {}, origin.worker) ?? 0) : 0;
    // biome-ignore format: in the order of the table
    scratch.insert("proposals", {
      id, seq: scratch.nextId(), try: origin.try, task: origin.task, mission: origin.mission, kind, name, value: digest(text),
      outcome: fulfilled ? digest(fulfilled.text) : null, size: fulfilled?.text.length ?? 0, status: STATUS[event.type],
      code: "code" in event ? event.code : null, tookMs: at - (open?.at ?? at),
      checked: Boolean(open && (open.approved || open.consented || checks?.require.length)),
      gated: checks !== undefined, attempt: origin.attempt, scalar: /^(-?\d|true$|false$)/.test(text), drawn: isDrawn(id, share) ? share : null,
      consented: open?.consented ?? false,
    });
    if (kind === "result")
      scratch.run("update tries set answer = ?, sample = ? where id = ?", [digest(text), sampleOf(text), origin.try]);
    if (event.type !== "ProposalRefused") return;
    for (const rule of event.rules) scratch.insert("rules", { proposal: id, name: rule });
  }

  #noteEffect(id: string, open: OpenProposal | undefined, status: string): void {
    const origin = (open?.kind === "action" || open?.kind === "undo") && this.#tryOf(originOf(id).attempt);
    if (origin)
      this.#scratch.run("replace into effects values (?, ?, ?, ?, ?)", [
        id,
        origin.mission,
        open.name,
        open.kind === "undo",
        status,
      ]);
  }

  /** A reservation stays charged unless a settlement replaces it. */
  #spent({ spend, model }: { spend: string; model: string }, { tokens, costMicros }: Cost, answers: string[]): void {
    const origin = this.#tryOf(originOf(spend).attempt);
    if (!origin) return;
    const row = [spend, origin.try, origin.mission, model, tokens, costMicros];
    this.#scratch.run("replace into spends values (?, ?, ?, ?, ?, ?)", row);
    for (const answer of answers) this.#scratch.insert("samples", { try: origin.try, answer });
  }

  /** Undefined for a mission that the report leaves out. */
  #tryOf(attempt: number): AttemptOwner | undefined {
    return this.#scratch.all<AttemptOwner>(
      "select try, task, tries.mission, worker, grants.number attempt from grants join tries on tries.id = try where grants.id = ?",
      [grantId(this.#partition, attempt)],
    )[0];
  }
}

const STATUS = { ProposalFulfilled: "fulfilled", ProposalRefused: "refused", ProposalFailed: "failed" };
