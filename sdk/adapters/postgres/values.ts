// pg reads and writes dates in the zone of the process, so one row would give different values on different machines.
import { parseExactly } from "../../../infra/targets/exact-json.ts";

type Parser = (text: string) => unknown;

/** What a client of pg has, and what a statement takes as `types`. */
export interface TypeParsers {
  getTypeParser(oid: number, format?: string): Parser;
}

// The ids of types in PostgreSQL's catalog.
const DATE_OR_TIMESTAMP = [1082, 1114];
const LIST_OF_DATES_OR_TIMESTAMPS = [1182, 1115];
const LIST_OF_TEXTS = 1009;
const JSON_OR_JSONB = [114, 3802];

/**
 * The client's own parsers, except that a `date` or a `timestamp` with no zone stays text where it would become a Date,
 * and a long number within JSON keeps its digits.
 */
export function zoneFreeParsers(client: TypeParsers): TypeParsers {
  return {
    getTypeParser(oid, format) {
      const parse = client.getTypeParser(oid, format);
      if (format === "binary") return parse;
      // pg's own parser is JSON.parse, bound. One that the user has set is left alone.
      if (JSON_OR_JSONB.includes(oid) && parse.name === "bound parse") return parseExactly;
      const isList = LIST_OF_DATES_OR_TIMESTAMPS.includes(oid);
      if (!isList && !DATE_OR_TIMESTAMP.includes(oid)) return parse;
      return (text) => {
        const parsed = parse(text);
        const isDefault = [parsed]
          .flat(6)
          .some((item) => item instanceof Date || item === Infinity || item === -Infinity);
        if (!isDefault) return parsed;
        return isList ? client.getTypeParser(LIST_OF_TEXTS, format)(text) : text;
      };
    },
  };
}

/** A Date is sent in UTC. In the local zone, `new Date("2026-03-01")` would be stored as February 28 in New York. */
export function withoutLocalZone(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutLocalZone);
  return value instanceof Date ? value.toISOString() : value;
}
