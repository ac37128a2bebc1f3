// Writes the AsyncAPI document from the topic table.
import { writeFileSync } from "node:fs";
import { asyncApiDocument } from "../schemas/asyncapi.ts";

writeFileSync(new URL("../schemas/asyncapi.json", import.meta.url), asyncApiDocument());
