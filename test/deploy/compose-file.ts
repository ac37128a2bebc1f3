// docker-compose.yml, read as Compose reads it: with its anchors merged and its variables filled in.
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

export const TOKENS = { PAYMENTS_READ_TOKEN: "reading-secret", PAYMENTS_WRITE_TOKEN: "paying-secret" };

export interface Service {
  build?: object;
  entrypoint?: string[];
  command?: string[];
  environment: Record<string, string>;
  volumes: string[];
  networks: string[];
  ports?: string[];
  profiles?: string[];
  depends_on?: Record<string, { condition: string }>;
  healthcheck?: { test: string[] };
}

export function composeServices(variables: Record<string, string>): Record<string, Service> {
  const fill = (text: string) =>
    text.replace(/\$\{(\w+):([-?])([^}]*)\}/g, (_all, name, operator, fallback) => {
      if (!variables[name] && operator === "?") throw new Error(`${name} is not set`);
      return variables[name] || fallback;
    });
  const { services } = parse(readFileSync(`${ROOT}/docker-compose.yml`, "utf8"), { merge: true });
  return JSON.parse(JSON.stringify(services), (_key, value) => (typeof value === "string" ? fill(value) : value));
}
