// From a bearer token to the name and roles that go on record.
import { z } from "zod";
import { GatewayError } from "../../../schemas/api/errors.ts";
import type { Caller } from "../../../schemas/api/roles.ts";
import { Name } from "../../../schemas/events/parts.ts";

/** Rejects with a GatewayError that never quotes the token. */
export type Authenticator = (token: string) => Promise<Caller>;

const Label = Name.regex(/^[^\p{C}\s](?:[^\p{C}]*[^\p{C}\s])?$/u, "must be visible text, with no space at either end");
export const CallerShape = z.object({ name: Label, roles: z.array(Label).max(100) });

export const unknownToken = () => new GatewayError("unauthenticated", "The token is unknown, expired or revoked.");
