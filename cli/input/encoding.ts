// Tells a file's encoding from its bytes, and decodes it piece by piece.
import { isAscii, isUtf8 } from "node:buffer";

const SAVE_AS_UTF8 = 'save it as UTF-8 ("CSV UTF-8" in Excel)';
const MIXED = `the file mixes UTF-8 with another encoding; ${SAVE_AS_UTF8}`;

/** The text of some bytes. With a `fault`, it is the text up to the place where decoding failed. */
export interface Decoded {
  text: string;
  fault?: string;
}

export interface Decoder {
  decode(bytes: Buffer, isLast: boolean): Decoded;
}

const SIGNATURES: [hex: string, cause: string][] = [
  ["504b0304", "is a spreadsheet (.xlsx, .ods) or a zip archive; save the sheet as CSV"],
  ["d0cf11e0", "is an Excel workbook (.xls); save the sheet as CSV"],
  ["1f8b", "is compressed with gzip; unpack it, or pipe it in and give - as the file"],
  ["255044462d", "is a PDF; give a CSV, JSON or JSON Lines file"],
  ["fffe0000", `is in UTF-32; ${SAVE_AS_UTF8}`],
  ["0000feff", `is in UTF-32; ${SAVE_AS_UTF8}`],
];

/** Why a file that starts with these bytes cannot be read as text, if it cannot. */
export function whyNotText(start: Buffer): string | undefined {
  const hex = start.toString("hex", 0, 8);
  const known = SIGNATURES.find(([signature]) => hex.startsWith(signature));
  if (known) return known[1];
  if (utf16Order(start) || !start.includes(0)) return undefined;
  // A stray zero in what is otherwise text is reported later, with its line.
  const controls = start.subarray(0, 512).filter((byte) => byte < 9 || (byte > 13 && byte < 26));
  return controls.length > 3 ? "is a binary file; give a CSV, JSON or JSON Lines file" : undefined;
}

export function decoderFor(start: Buffer, onWindows1252: () => void): Decoder {
  const order = utf16Order(start);
  return order ? utf16Decoder(order) : byteDecoder(onWindows1252);
}

function utf16Order(start: Buffer): "utf-16le" | "utf-16be" | undefined {
  const hex = start.toString("hex", 0, 8);
  // Without a byte-order mark, ASCII text shows as a zero in every other byte.
  if (/^(fffe|((?!00)..00){4})/.test(hex)) return "utf-16le";
  if (/^(feff|(00(?!00)..){4})/.test(hex)) return "utf-16be";
  return undefined;
}

function utf16Decoder(order: string): Decoder {
  const decoder = new TextDecoder(order, { fatal: true });
  return {
    decode(bytes, isLast) {
      try {
        return { text: decoder.decode(bytes, { stream: !isLast }) };
      } catch {
        return { text: "", fault: "from here on the UTF-16 text is damaged or cut short; save the file again" };
      }
    },
  };
}

/** UTF-8 or Windows-1252. They agree on ASCII, so the choice waits for the first other byte, however late it comes. */
function byteDecoder(onWindows1252: () => void): Decoder {
  let encoding: "utf-8" | "windows-1252" | undefined;
  let held: Buffer = Buffer.alloc(0);
  return {
    decode(next, isLast) {
      const joined = held.length > 0 ? Buffer.concat([held, next]) : next;
      const bytes = joined.subarray(0, isLast ? joined.length : lastCharacterStart(joined));
      held = joined.subarray(bytes.length);
      if (isAscii(bytes)) return { text: bytes.toString("latin1") };
      encoding ??= isUtf8(bytes) ? "utf-8" : "windows-1252";
      if (encoding === "utf-8") return decodeUtf8(bytes);
      onWindows1252();
      return decodeWindows1252(bytes);
    },
  };
}

/** Where a UTF-8 character that may go on in the next piece starts. */
function lastCharacterStart(bytes: Buffer): number {
  for (let index = bytes.length - 1; index >= Math.max(0, bytes.length - 3); index--) {
    if ((bytes[index] ?? 0) >= 0xc0) return index;
  }
  return bytes.length;
}

function decodeUtf8(bytes: Buffer): Decoded {
  const text = bytes.toString("utf8");
  return isUtf8(bytes) ? { text } : { text: text.slice(0, text.indexOf("\ufffd")), fault: MIXED };
}

// Any bytes decode as Windows-1252, so the signs of a wrong guess have to be looked for.
const UTF8_SEQUENCE = /[\xc2\xc3][\x80-\xbf]|\xe2[\x80-\x82][\x80-\xbf]|\xef\xbb\xbf|\xf0\x9f[\x80-\xbf]{2}/;
const OTHER_CODE_PAGE = /[\x81\x8d\x8f\x90\x9d]|[\x80-\xff]{3}[\xc0-\xff]|[\xc0-\xff]{2}[\x80-\xff]{2}/;

function decodeWindows1252(bytes: Buffer): Decoded {
  // Without `stream`, Node 20 decodes this as Latin-1, which turns € and curly quotes into control characters.
  const text = new TextDecoder("windows-1252").decode(bytes, { stream: true });
  const latin1 = bytes.toString("latin1");
  const utf8At = latin1.search(UTF8_SEQUENCE);
  if (utf8At >= 0) return { text: text.slice(0, utf8At), fault: MIXED };
  const otherAt = latin1.search(OTHER_CODE_PAGE);
  if (otherAt < 0) return { text };
  return { text: text.slice(0, otherAt), fault: `the text is not UTF-8, UTF-16 or Windows-1252; ${SAVE_AS_UTF8}` };
}
