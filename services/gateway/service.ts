// The gateway: the colony's HTTP API and console. It authenticates people, and vouches for them in `commands`.
import { z } from "zod";
import type { Host } from "../../infra/shell/host.ts";
import { eachPartition, type Running, together } from "../../infra/shell/running.ts";
import type { Delivery } from "../../infra/stream/delivery.ts";
import type { Hub } from "../../infra/stream/hub.ts";
import { CONTRACTS } from "../../schemas/api/contracts.ts";
import type { Operations, Passed } from "../../schemas/api/operations.ts";
import { permissionsOf } from "../../schemas/api/roles.ts";
import { messageOf } from "../../schemas/errors.ts";
import { followIndex } from "../../views/mission-index/index.ts";
import { type Authenticator, unknownToken } from "./auth/authenticator.ts";
import { type OidcOptions, oidcAuthenticator } from "./auth/oidc.ts";
import { TOKEN_PREFIX, type Tokens } from "./auth/tokens.ts";
import { consolePages } from "./console/pages.ts";
import { eventRoute } from "./events/routes.ts";
import { createApp } from "./http/app.ts";
import { openApiDocument } from "./http/openapi.ts";
import { type HttpListener, listen } from "./http/server.ts";
import { IdempotencyKeys } from "./idempotency.ts";
import { missionRoutes } from "./missions/routes.ts";
import { type Route, route } from "./route.ts";

export interface GatewaySettings {
  /** The address to listen on. The default is 127.0.0.1. */
  host?: string | undefined;
  /** 0 takes any free one. */
  port?: number | undefined;
  /** The addresses under which it is reached, besides `localhost` and IP addresses. */
  origins?: readonly string[] | undefined;
  tokens: Tokens;
  oidc?: OidcOptions | undefined;
  /** For each caller. */
  requestsPerSecond?: number | undefined;
}

export interface Gateway extends Running {
  url: string;
  /** Answers a request with no socket. */
  fetch(request: Request): Response | Promise<Response>;
}

const DEFAULT_PORT = 7295;
const DEFAULT_REQUESTS_PER_SECOND = 1_000;

/** It listens only once its index has caught up. */
export async function serveGateway(
  host: Host,
  operations: Operations<Delivery>,
  moreRoutes: Route[],
  settings: GatewaySettings,
): Promise<Gateway> {
  const { hub } = host;
  const stopping = new AbortController();
  const followers = eachPartition(hub, (partition) => followIndex(host, partition));
  const index = together(followers);
  const idempotencyKeys = new IdempotencyKeys(host.openStore("idempotency-keys", 1));
  let server: HttpListener | undefined;
  function close(): void {
    stopping.abort();
    server?.close();
    index.close();
    idempotencyKeys.close();
  }
  hub.signal.addEventListener("abort", close);

  const routes = [
    ...passedRoutes(operations).map((each) => (each.method === "POST" ? idempotencyKeys.protect(each) : each)),
    ...missionRoutes(host, followers, operations),
    eventRoute(hub, followers, operations, stopping.signal),
    ...moreRoutes,
  ];
  const app = createApp(hub, {
    routes: [...routes, documentRoute(operations.colony, routes)],
    pages: consolePages(),
    authenticate: authenticator(hub, settings),
    origins: settings.origins ?? [],
    requestsPerSecond: settings.requestsPerSecond ?? DEFAULT_REQUESTS_PER_SECOND,
    stopping: stopping.signal,
  });
  await hub.guard(index.ready);
  server = await listen(app, settings.host || "127.0.0.1", settings.port ?? DEFAULT_PORT);
  if (hub.signal.aborted) close();
  return {
    url: server.url,
    fetch: app.fetch,
    ready: index.ready,
    close,
    async finish() {
      stopping.abort();
      await server.finish();
      await index.finish();
    },
  };
}

function passedRoutes({ colony, passed }: Operations<Delivery>): Route[] {
  return [
    route("me", CONTRACTS.me, (_request, { caller }) => ({ ...caller, may: permissionsOf(caller), colony })),
    ...(Object.keys(passed) as Passed[]).map((name) =>
      route(name, CONTRACTS[name], (request, { caller }) => passed[name](request as never, caller)),
    ),
  ];
}

function documentRoute(colony: string, routes: Route[]): Route {
  const shapes = { request: z.strictObject({}), response: z.unknown() };
  let document: object | undefined;
  return route("openapi", { method: "GET", path: "/v1/openapi.json", summary: "This API", ...shapes }, () => {
    document ??= openApiDocument(colony, routes);
    return document;
  });
}

function authenticator(hub: Hub, { tokens, oidc }: GatewaySettings): Authenticator {
  const byIssuer = oidc && oidcAuthenticator(hub, oidc);
  return async (token) => {
    if (byIssuer && !token.startsWith(TOKEN_PREFIX)) return byIssuer(token);
    try {
      const caller = tokens.holderOf(token, hub.clock.now());
      if (caller) return caller;
    } catch (error) {
      hub.logger.error(messageOf(error));
    }
    throw unknownToken();
  };
}
