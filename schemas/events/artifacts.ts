// Large values, stored once by content hash.
import { z } from "zod";
import { event, Name } from "./parts.ts";

export const ArtifactEvent = z.discriminatedUnion("type", [
  event("ChunkStored", "One piece of a value's JSON text, named by its own hash.", { text: z.string().max(100_000) }),
  event("ArtifactStored", "A value: the hashes of its chunks, in order.", {
    hash: Name,
    chunks: z.array(Name).max(10_000),
  }),
]);
export type ArtifactEvent = z.infer<typeof ArtifactEvent>;
