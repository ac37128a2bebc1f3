// The ids of proposals and of evidence. It imports nothing, so the console can use it.

/** Unique in a log, and short enough to type. An attempt counts its proposals from 1. */
export function proposalId(partition: number, attempt: number, index: number): string {
  return `${partition}-${attempt}-${index}`;
}

export function originOf(proposal: string): { attempt: number; index: number } {
  const rest = proposal.slice(proposal.indexOf("-") + 1);
  return { attempt: Number.parseInt(rest, 10), index: Number.parseInt(rest.slice(rest.indexOf("-") + 1), 10) };
}

/** The proposal whose effect this one undoes. */
export const effectOfUndo = (undo: string) => undo.replace(/-u\d*$/, "");

/** The id by which a mission's input is cited as evidence. */
export const MISSION_INPUT = "input";

/** Every mission's input has the same id. Any other id is unique in the log. */
export const evidenceKey = (mission: string, id: string) => (id === MISSION_INPUT ? `${mission}\n${id}` : id);
