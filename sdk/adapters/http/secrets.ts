// The secrets that a request carries, so that they can be removed if the target echoes them.
import { isCredential } from "../../../infra/secrets/recognise.ts";

const SECRET_HEADER = /auth|cookie|key|token|secret|password|credential|signature|session/;
const PUBLIC_HEADER =
  /^(accept|content-|if-|prefer$|user-agent$|origin$|referer$|trace)|(version|[-_]id|account|tenant|organization|project|domain|idempotency-key)$/;
/** A header of an unfamiliar name is taken to hold a secret if its value is at least this long. */
const TOKEN_LENGTH = 12;

/** Each secret value whole, and its parts: the token after a scheme, a cookie's value and a Basic password. */
export function secretsInHeaders(headers: Headers): string[] {
  const key = headers.get("idempotency-key");
  return [...headers].flatMap(([name, value]) => {
    const isNamedSecret = SECRET_HEADER.test(name);
    const isPublic = value === key || (PUBLIC_HEADER.test(name) && !/session/.test(name));
    if (isPublic || (!isNamedSecret && value.length < TOKEN_LENGTH)) return [];
    const [, scheme, credentials = value] = /^(\w+) +(.+)$/.exec(value) ?? [];
    const pairs = credentials.split(/[;,] */).map((pair) => pair.slice(pair.indexOf("=") + 1));
    return [credentials, ...pairs, ...(scheme?.toLowerCase() === "basic" ? [basicSecret(credentials)] : [])];
  });
}

/** The user is an account's id, unless the password is only a filler, as it is where an API key is sent as the user. */
function basicSecret(credentials: string): string {
  const [user = "", ...rest] = Buffer.from(credentials, "base64").toString().split(":");
  const password = rest.join(":");
  return /^(.?|api_token|x-oauth-basic)$/.test(password) ? user : password;
}

/** The values of fields such as `client_secret`, in a form or at any depth of JSON. */
export function secretsInBody(content: unknown): string[] {
  if (typeof content !== "object" || content === null) return [];
  const fields = content instanceof URLSearchParams ? [...content] : Object.entries(content);
  return fields.flatMap(([name, value]) =>
    typeof value === "string" && isCredential(name) ? [value] : secretsInBody(value),
  );
}
