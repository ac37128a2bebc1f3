// Counts a panel's votes. A vote that is missing, failed or may not count is never an approval.

import { sharedModel } from "../../schemas/definitions/models.ts";
import type { Panel } from "../../schemas/events/verdicts.ts";
import type { CountedVote, Proposal } from "./state.ts";

export type VoteCount =
  { kind: "agreed" } | { kind: "open"; missing: string[] } | { kind: "refused"; code: string; reason: string };

/** Why a member's vote cannot count, if it cannot. */
export function conflictOf({ proposer, origin }: Proposal, panel: Panel | null, vote: CountedVote): string | undefined {
  if (vote.verifier === proposer || vote.verifier === origin.worker) return "it is the proposer";
  const sameModel = sharedModel(vote.model, origin.model);
  return sameModel && !panel?.allowSameModel ? `it runs on the proposer's model, ${vote.model}` : undefined;
}

export function tally(proposal: Proposal, panel: Panel): VoteCount {
  const opinionsOf = (members: string[]) =>
    members.map((verifier) => {
      const vote = proposal.votes.find((cast) => cast.verifier === verifier);
      const conflict = vote && conflictOf(proposal, panel, vote);
      if (conflict) return { verifier, opinion: "unavailable", reason: conflict };
      return vote ?? { verifier, opinion: "missing", reason: "" };
    });
  const [members, vetoes] = [opinionsOf(panel.by), opinionsOf(panel.veto)];
  const having = (votes: typeof members, ...opinions: string[]) =>
    votes.filter(({ opinion }) => opinions.includes(opinion));

  const vetoed = having(vetoes, "reject", "unavailable");
  const reachable = having(members, "approve", "missing").length >= panel.needed;
  const blocking = reachable ? [] : having(members, "reject", "unavailable");
  const against = vetoed.length > 0 ? vetoed : blocking;
  if (against.length > 0) {
    const code = having(against, "reject").length > 0 ? "verifier_rejected" : "verifier_unavailable";
    const said = against.map(
      ({ verifier, opinion, reason }) =>
        `${verifier} ${opinion === "reject" ? "rejects it" : "cannot judge it"}: ${reason}`,
    );
    return { kind: "refused", code, reason: said.join("; ") };
  }
  const enough = having(members, "approve").length >= panel.needed;
  const missing = having(enough ? vetoes : [...members, ...vetoes], "missing").map(({ verifier }) => verifier);
  return enough && missing.length === 0 ? { kind: "agreed" } : { kind: "open", missing };
}
