export * from "../../../schemas/duration.ts";
