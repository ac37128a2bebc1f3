// What a mission asked for and did not get, which its status does not tell.
import { standsAside } from "../../schemas/consent.ts";
import { effectOfUndo } from "../../schemas/ids.ts";
import { number } from "../format.ts";
import { Icon } from "../parts/icon.tsx";
import { href } from "../route.ts";
import type { ApiMission } from "../shapes.ts";

const MAX_SHOWN = 3;

export function setbacksOf({ effects, refusals }: ApiMission) {
  const undone = new Set(
    effects.filter(({ undo, status }) => undo && status === "applied").map(({ id }) => effectOfUndo(id)),
  );
  return [
    ...effects.filter(({ status }) => status === "failed").map((effect) => ({ ...effect, how: "failed" })),
    ...refusals.filter(({ code }) => !standsAside(code)).map((refusal) => ({ ...refusal, how: "was refused" })),
  ].filter(({ id, undo }) => !undo || !undone.has(effectOfUndo(id)));
}

export function Warnings({ mission }: { mission: ApiMission }) {
  // After a retry that went well, only the timeline tells of what went wrong before.
  const wentWell = mission.outcome === "applied" || mission.outcome === "no_effect";
  const setbacks = wentWell ? [] : setbacksOf(mission).sort((left, right) => Number(!left.undo) - Number(!right.undo));
  return (
    <>
      {setbacks.slice(0, MAX_SHOWN).map(({ id, action, undo, how, reason }) => (
        <div key={id} class="callout bad">
          <Icon name="bad" />
          <p>
            <b>{undo ? `The undo of ${action} ${how}, so its effect still stands.` : `${action} ${how}.`}</b> {reason}
          </p>
          <a href={href(["missions", mission.id], { proposal: id })}>See why</a>
        </div>
      ))}
      {setbacks.length > MAX_SHOWN && <small>And {number(setbacks.length - MAX_SHOWN)} more, in the timeline.</small>}
    </>
  );
}
