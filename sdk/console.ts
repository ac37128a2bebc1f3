// The routes that only the console needs.
import type { Route } from "../services/gateway/route.ts";
import type { Colony } from "./colony.ts";
import type { Session } from "./session.ts";

export function consoleRoutes(_session: Session, _colony: Colony): Route[] {
  return [];
}
