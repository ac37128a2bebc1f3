// Who is signed in, and the state of the colony: what every page may need.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Me, Overview, Status } from "./shapes.ts";

export interface Colony {
  me: Me;
  status: Status;
  overview: Overview;
}

export const ColonyContext = createContext<Colony | undefined>(undefined);

export function useColony(): Colony {
  const colony = useContext(ColonyContext);
  if (!colony) throw new Error("A page was drawn outside the frame.");
  return colony;
}

/** Only to spare people a refusal: the gateway and the council check every command themselves. */
export function useOperator(): boolean {
  return useColony().me.may.includes("operate");
}
