// Who is signed in, and the state of the colony: what every page may need.
import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { ApiStatus, Me, Overview } from "./shapes.ts";

export interface ColonyInfo {
  me: Me;
  status: ApiStatus;
  overview: Overview;
}

export const ColonyContext = createContext<ColonyInfo | undefined>(undefined);

export function useColony(): ColonyInfo {
  const colony = useContext(ColonyContext);
  if (!colony) throw new Error("A page was drawn outside the frame.");
  return colony;
}

/** Only to spare people a refusal: the gateway and the council check every command themselves. */
export function useOperator(): boolean {
  return useColony().me.may.includes("operate");
}
