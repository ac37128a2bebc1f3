// What a driver gives a product, and asks of it. The peers' driver and our own both have this shape.
import type { ChildProcess } from "node:child_process";

export interface Settings {
  dir: string;
  variant: string | undefined;
  ports: { app: number };
}

export interface Context extends Settings {
  start(
    program: string,
    args: string[],
    options?: { env?: NodeJS.ProcessEnv; stopSignal?: NodeJS.Signals },
  ): ChildProcess;
  until(check: () => unknown): Promise<void>;
  appRestarted(): Promise<unknown>;
}

/** Resolves once that run has completed, also across restarts of the app. */
export type Run = (id: string, steps: number) => Promise<unknown>;

/** The driver's own HTTP code, so that every product pays the same for it. */
export interface Work {
  /** Rejects with an error that has `status` where the server answered with a failure. */
  request(method: string, url: string, body?: unknown, headers?: Record<string, string>): Promise<unknown>;
  serve(port: number, handler: (asked: { id: string; steps: number }) => Promise<unknown>): Promise<unknown>;
  callApp(context: Context): Run;
}

export interface Product {
  servers(context: Context): Promise<void>;
  app(settings: Settings): Promise<void>;
  client(context: Context): Run;
}

/** One line of results. */
export interface Line {
  peer: string;
  workload: string;
  [figure: string]: unknown;
}
