// `pawl policy`.
import { pathToFileURL } from "node:url";
import { type Payload, POLICY_HASH_DIGITS } from "../../schemas/events/parts.ts";
import { digest } from "../../schemas/values/digest.ts";
import { policyDocument } from "../../sdk/define/documents.ts";
import { publishPolicy } from "../../sdk/runtime/client/operations.ts";
import { loadColony } from "../colony-file.ts";
import { act } from "../flags/acting.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson } from "../output/terminal.ts";

type PolicyFlags = CommonFlags & { policy?: string };

export async function checkPolicy(file: string, flags: PolicyFlags): Promise<void> {
  const { version } = await load(file, flags);
  if (flags.json) printJson({ ok: true, version });
  else print(`The policy fits the colony. Its version is ${version}.`);
}

export async function publish(file: string, flags: PolicyFlags): Promise<void> {
  const { document, version } = await load(file, flags);
  await act(flags, `publish policy ${version}`, async (client) => {
    return (await publishPolicy(client, document)).decided;
  });
}

async function load(file: string, { policy }: PolicyFlags): Promise<{ document: Payload; version: string }> {
  const document = policyDocument(await loadColony(file), policy === undefined ? undefined : pathToFileURL(policy));
  return { document, version: digest(document.text, POLICY_HASH_DIGITS) };
}
