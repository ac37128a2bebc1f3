// Whatever a request throws, as an answer with a stable code.
import type { Logger } from "../../../infra/telemetry/logger.ts";
import { ERROR_STATUS, type ErrorCode, GatewayError } from "../../../schemas/api/errors.ts";
import { InputError, LogError } from "../../../schemas/errors.ts";

export function failureResponse(thrown: unknown, logger: Logger): Response {
  const { code, message, status } = asGatewayError(thrown);
  if (code === "internal") logger.error({ err: thrown }, "a request failed");
  const headers = {
    ...(code === "unauthenticated" && { "www-authenticate": "Bearer" }),
    ...((code === "rate_limited" || code === "unavailable") && { "retry-after": "1" }),
  };
  return Response.json({ error: { code, message } }, { status, headers });
}

function asGatewayError(thrown: unknown): GatewayError {
  if (thrown instanceof GatewayError) return thrown;
  // These messages may name files and brokers, which are not the caller's business.
  if (thrown instanceof LogError) return new GatewayError("unavailable", "The log is out of reach. Try again.");
  if (!(thrown instanceof InputError)) return new GatewayError("internal", "The gateway failed. Its log says why.");
  const { code, message } = thrown;
  if (code in ERROR_STATUS) {
    const reason = message.startsWith(`${code}: `) ? message.slice(code.length + 2) : message;
    return new GatewayError(code as ErrorCode, reason);
  }
  return new GatewayError(/^(invalid|unknown)_/.test(code) ? "invalid_input" : "refused", message);
}
