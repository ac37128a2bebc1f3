// Writes schemas/policy.schema.json. Run it with `npx jiti scripts/policy-schema.ts` after changing the policy's keys.
import { writeFileSync } from "node:fs";
import { policyJsonSchema } from "../policy/load/format.ts";

writeFileSync(new URL("../schemas/policy.schema.json", import.meta.url), policyJsonSchema());
