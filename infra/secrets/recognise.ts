// What counts as a secret: the names that credentials go by, and the values that this process's environment holds.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { unescape as unescapeUrl } from "node:querystring";

const SHORTEST_SECRET = 8;

/** Variables such as STRIPE_KEY, API_TOKEN_2 and PGPASSWORD. */
const SECRET_VARIABLE = /(KEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIAL)S?(?![A-Z])|_(PASS|PWD|PAT|AUTH)$/i;
/** Variables such as TOKEN_URL and JIRA_PROJECT_KEY, whose values are ordinary data. */
const PUBLIC_VARIABLE = [
  /_(ID|ARN|URL|URI|ENDPOINT|HOST|REGION|PATH|FILE|DIR|NAME|PREFIX|HEADER|FIELD|TYPE|ADDRESS|ISSUER|AUDIENCE)$/i,
  /_(SCOPES?|VERSION|TTL|EXPIRY|MS|SECONDS|LIMIT|BUDGET)$/i,
  /(^|_)(PUBLIC|PUBLISHABLE|MAX)_/i,
  /(PARTITION|SORT|PRIMARY|ROUTING|IDEMPOTENCY|CACHE|PROJECT|ISSUE|OBJECT)_KEY$/i,
];
const URL_VARIABLE = /(URL|URI|DSN|WEBHOOK|PROXY|CONNECTION_STRING)$/i;
/** Stock passwords of development. They protect nothing, and they are also words that data holds. */
const PLACEHOLDER = /^(postgres|postgresql|password|changeme|development|localhost|undefined|disabled|required)$/i;

/** How a credential's name ends. A plain `token` or `key` is not among these, since it is as often an id or a cursor. */
export const CREDENTIAL_NAME = [
  "secret|password|passwd|passphrase",
  "(?:api|private|secret|secret[_-]?access|signing|encryption)[_-]?key",
  "(?:access|refresh|session|security|secret|private|auth|api|bearer|bot|\\bid)[_-]?token",
].join("|");
const CREDENTIAL_FIELD = new RegExp(`(?:${CREDENTIAL_NAME})$|^(?:set-)?cookie$`, "i");

/** Whether a field of this name holds a credential, as `client_secret` and `apiKey` do. */
export function isCredential(name: string): boolean {
  return CREDENTIAL_FIELD.test(name);
}

/** The secrets that a URL carries: its password, and parameters such as `api_key`. */
export function secretsInUrl(url: URL): string[] {
  const parameters = [...url.searchParams]
    .filter(([name]) => isCredential(name) || /^(key|token|auth|sig|signature)$/i.test(name))
    .map(([, value]) => value);
  // In postgres://app:app@…, the password is also a name.
  return url.password === url.username ? parameters : [unescapeUrl(url.password), url.password, ...parameters];
}

/** The ways in which a target may echo these secrets. The longest come first, since one may contain another. */
export function spellingsOf(secrets: string[]): string[] {
  const spellings = secrets.flatMap((secret) => {
    const inUrl = encodeURIComponent(secret.toWellFormed());
    const inJson = JSON.stringify(secret).slice(1, -1);
    return [
      secret,
      inUrl,
      inUrl.replace(/%../g, (escaped) => escaped.toLowerCase()),
      encodeURIComponent(inUrl),
      encodeURI(secret.toWellFormed()),
      new URLSearchParams({ "": secret }).toString().slice(1),
      inJson,
      inJson.replaceAll("/", "\\/"),
      ...inBase64(secret),
    ];
  });
  return [...new Set(spellings)].sort((one, other) => other.length - one.length);
}

/** Base64 encodes three bytes at a time, so within a longer text, such as `user:secret`, a secret has three spellings. */
function inBase64(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const within = [0, 1, 2].map((start) => bytes.toString("base64", start, bytes.length - ((bytes.length - start) % 3)));
  return [bytes.toString("base64"), ...within].filter(({ length }) => length >= SHORTEST_SECRET);
}

let lastRead = { environment: "", spellings: [] as string[] };
let isFresh = false;

/**
 * Every spelling of the environment's secrets. A program may load one at any time, and reading the environment is slow,
 * so it is read once in each round of the event loop.
 */
export function environmentSecrets(): string[] {
  if (isFresh) return lastRead.spellings;
  isFresh = true;
  setImmediate(() => {
    isFresh = false;
  }).unref();
  const names = Object.keys(process.env).filter((name) => SECRET_VARIABLE.test(name) || URL_VARIABLE.test(name));
  const environment = names.map((name) => `${name}=${process.env[name]}`).join("\0");
  if (environment !== lastRead.environment) {
    const secrets = names
      .flatMap((name) => secretsInVariable(name, process.env[name]?.trim() ?? ""))
      .filter((secret) => secret.length >= SHORTEST_SECRET && !PLACEHOLDER.test(secret));
    lastRead = { environment, spellings: spellingsOf(secrets) };
  }
  return lastRead.spellings;
}

function secretsInVariable(name: string, value: string): string[] {
  if (SECRET_VARIABLE.test(name) && !PUBLIC_VARIABLE.some((pattern) => pattern.test(name))) {
    const namesFile = isAbsolute(value) && existsSync(value);
    return namesFile ? [] : [value, value.replace(/^(Bearer|Basic|Token) /i, "")];
  }
  if (!URL.canParse(value)) return [];
  const url = new URL(value);
  // Whoever knows the long last part of a webhook's path can post to it.
  const webhookToken = /WEBHOOK/i.test(name) ? (url.pathname.match(/[\w-]{20,}$/) ?? []) : [];
  return [...secretsInUrl(url), ...webhookToken];
}
