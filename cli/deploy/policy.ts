// `pawl policy`.

import { pathToFileURL } from "node:url";
import { policyVersion } from "../../schemas/events/parts.ts";
import type { PolicyDocuments } from "../../sdk/define/documents.ts";
import { policyDocuments } from "../../sdk/define/documents.ts";
import { publishPolicy, publishRelease } from "../../sdk/runtime/client/publishing.ts";
import { loadColony } from "../colony-file.ts";
import type { ActingFlags } from "../flags/acting.ts";
import { act } from "../flags/acting.ts";
import type { CommonFlags } from "../flags/common.ts";
import { print, printJson } from "../output/terminal.ts";

type PolicyFlags = CommonFlags & { policy?: string };

export async function checkPolicy(file: string, flags: PolicyFlags): Promise<void> {
  const { version } = await load(file, flags);
  if (flags.json) printJson({ ok: true, version });
  else print(`The policy fits the colony. Its version is ${version}.`);
}

export async function publish(
  file: string,
  flags: PolicyFlags & ActingFlags & { unlessOverridden?: true },
): Promise<void> {
  const { document, version } = await load(file, flags);
  const source = flags.policy === undefined ? "colony" : "operator";
  await act(flags, `publish policy ${version}`, (client, { by = null }) =>
    flags.unlessOverridden
      ? publishRelease(client, document)
      : publishPolicy(client, { ...document, source, replacesOperators: true, author: by }),
  );
}

async function load(file: string, { policy }: PolicyFlags): Promise<{ document: PolicyDocuments; version: string }> {
  const document = policyDocuments(await loadColony(file), policy === undefined ? undefined : pathToFileURL(policy));
  return { document, version: policyVersion(document.policy) };
}
