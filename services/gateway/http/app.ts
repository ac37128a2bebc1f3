// The way of every request: host and origin, token, rate, role, body, and only then its handler.

import { type Context, Hono } from "hono";
import type { Hub } from "../../../infra/stream/hub.ts";
import { isResponse } from "../../../infra/targets/answers.ts";
import { parametersOf } from "../../../schemas/api/contract.ts";
import { GatewayError, gatewayStopping } from "../../../schemas/api/errors.ts";
import type { Caller } from "../../../schemas/api/roles.ts";
import type { Route } from "../route.ts";
import { admitTo, type ScopeOf } from "./access.ts";
import { failureResponse } from "./failures.ts";
import { RateLimit } from "./rate.ts";
import { readRequest } from "./request.ts";

export interface AppOptions {
  routes: Route[];
  /** Static files that hold no data, and so need no token. */
  pages: Hono;
  /** The path under which it is mounted, or empty. */
  base: string;
  /** Rejects with a GatewayError if the request is nobody's. */
  identify(request: Request): Promise<Caller>;
  /** Throws if the request may be another site's. */
  checkOrigin(request: Request): void;
  scopeOf: ScopeOf;
  requestsPerSecond: number;
  /** Aborts when the gateway begins to stop. */
  stopping: AbortSignal;
}

/** Long polls and streams count, so this also bounds what one caller can make the gateway hold. */
const MAX_OPEN_REQUESTS = 2_000;

export function createApp({ clock, logger }: Pick<Hub, "clock" | "logger">, options: AppOptions): Hono {
  const { stopping, checkOrigin } = options;
  const rate = new RateLimit(clock, options.requestsPerSecond);
  const open = new Map<string, Set<AbortController>>();
  stopping.addEventListener("abort", () => {
    for (const requests of open.values()) for (const request of requests) request.abort();
  });

  const identify = (context: Context) => options.identify(context.req.raw);

  async function admit(context: Context): Promise<Caller> {
    // Strangers share one allowance, so that they cannot use up that of anyone with a token.
    const caller = await identify(context).catch((error) => {
      rate.take("");
      throw error;
    });
    rate.take(caller.name);
    if (stopping.aborted) throw gatewayStopping();
    return caller;
  }

  async function holdingOpen<T>({ name }: Caller, left: AbortSignal, work: (signal: AbortSignal) => Promise<T>) {
    const requests = open.get(name) ?? new Set();
    if (requests.size >= MAX_OPEN_REQUESTS)
      throw new GatewayError("rate_limited", `The limit is ${MAX_OPEN_REQUESTS} open requests.`);
    const request = new AbortController();
    open.set(name, requests.add(request));
    if (left.aborted) request.abort();
    left.addEventListener("abort", () => request.abort());
    try {
      return await work(request.signal);
    } finally {
      requests.delete(request);
      if (requests.size === 0) open.delete(name);
    }
  }

  async function answer(route: Route, context: Context): Promise<Response> {
    const subject = context.req.param(parametersOf(route)[0] ?? "") ?? "";
    const caller = await admitTo(route, await admit(context), subject, options.scopeOf);
    const header = (name: string) => context.req.header(name);
    const stillValid = () => identify(context).then(Boolean, () => false);
    const result = await holdingOpen(caller, context.req.raw.signal, async (signal) =>
      route.handle(await readRequest(route, context.req), { caller, signal, header, stillValid }),
    );
    if (isResponse(result)) return result;
    const queued = (result as { decided?: boolean }).decided === false;
    return Response.json(result, { status: queued ? 202 : 200, headers: { "cache-control": "no-store" } });
  }

  const app = new Hono({ strict: false }).basePath(options.base || "/");
  app.get("/health", (context) => context.json({ ok: !stopping.aborted }, stopping.aborted ? 503 : 200));
  app.use(async (context, next) => {
    checkOrigin(context.req.raw);
    await next();
    context.res.headers.set("x-content-type-options", "nosniff");
  });
  app.route("/", options.pages);
  for (const route of options.routes)
    app.on(route.method, route.path.replace(/\{(\w+)\}/g, ":$1"), (context) => answer(route, context));
  app.all("*", async (context) => {
    await admit(context);
    throw new GatewayError("not_found", "There is no such route. GET /v1/openapi.json lists them.");
  });
  app.onError((error) => failureResponse(error, logger));
  return app;
}
