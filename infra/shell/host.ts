// What every service is given.
import type { Authority } from "../keys/authority.ts";
import type { Hub } from "../stream/hub.ts";
import type { Artifacts } from "./artifacts.ts";
import type { OpenStore } from "./store.ts";

export interface Host {
  hub: Hub;
  authority: Authority;
  openStore: OpenStore;
  artifacts: Artifacts;
}
