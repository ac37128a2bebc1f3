// A made-up airline with one route, and calls to it.
import type { Write } from "../../../examples/airline/dataset.ts";
import type { Database, Reservation } from "../../../examples/airline/rows.ts";

const available = {
  status: "available",
  available_seats: { basic_economy: 9, economy: 9, business: 1 },
  prices: { basic_economy: 50, economy: 100, business: 400 },
} as const;

function flight(origin: string, destination: string): Database["flights"][string] {
  const troubled = { flown: { status: "landed" }, late: { status: "delayed" }, off: { status: "cancelled" } } as const;
  return { origin, destination, dates: { mon: available, tue: available, ...troubled } };
}

export const ADA = { first_name: "Ada", last_name: "Quill", dob: "1990-01-01" };

function reservation(id: string, date: string, changes: Partial<Reservation> = {}): [string, Reservation] {
  const row: Reservation = {
    reservation_id: id,
    user_id: "ada",
    origin: "AAA",
    destination: "BBB",
    flight_type: "one_way",
    cabin: "economy",
    flights: [{ flight_number: "AB", date, origin: "AAA", destination: "BBB", price: 80 }],
    passengers: [ADA],
    payment_history: [{ payment_id: "card", amount: 80 }],
    created_at: "2024-05-01T10:00:00",
    total_baggages: 1,
    nonfree_baggages: 0,
    insurance: "no",
  };
  return [id, { ...row, ...changes }];
}

const reservations = Object.fromEntries([
  reservation("PLAIN", "mon"),
  reservation("FRESH", "mon", { created_at: "2024-05-14T15:00:00" }),
  reservation("STALE", "mon", { created_at: "2024-05-14T14:59:59" }),
  reservation("BASIC", "mon", { cabin: "basic_economy" }),
  reservation("ROUND", "mon", { flight_type: "round_trip" }),
  reservation("FLOWN", "flown", { insurance: "yes" }),
  reservation("LATE", "late", { insurance: "yes" }),
  reservation("OFF", "off"),
  reservation("BOBS", "off", { user_id: "bob", passengers: [ADA, ADA] }),
]);

export const database: Database = {
  flights: { AB: flight("AAA", "BBB"), BA: flight("BBB", "AAA"), AC: flight("AAA", "CCC"), CB: flight("CCC", "BBB") },
  reservations,
  users: {
    ada: {
      membership: "regular",
      payment_methods: {
        card: { source: "credit_card" },
        spare: { source: "credit_card" },
        gift: { source: "gift_card", amount: 60 },
        voucher: { source: "certificate", amount: 500 },
      },
      reservations: Object.keys(reservations).filter((id) => id !== "BOBS"),
    },
    bob: { membership: "gold", payment_methods: { card: { source: "credit_card" } }, reservations: ["BOBS"] },
  },
};

/** Each is a flight and its date, such as "AB mon". */
const flightsOf = (legs: string[]) => legs.map((leg) => ({ flight_number: leg.slice(0, 2), date: leg.slice(3) }));

export const cancel = (id: string): Write => ({ name: "cancel_reservation", arguments: { reservation_id: id } });

export function change(id: string, cabin: string, legs: string[], payment_id = "card"): Write {
  const input = { reservation_id: id, cabin, flights: flightsOf(legs), payment_id };
  return { name: "update_reservation_flights", arguments: input };
}

export function bags(id: string, total: number, nonfree: number, payment_id = "card"): Write {
  const input = { reservation_id: id, total_baggages: total, nonfree_baggages: nonfree, payment_id };
  return { name: "update_reservation_baggages", arguments: input };
}

export function certificate(user_id: string, amount: number | string): Write {
  return { name: "send_certificate", arguments: { user_id, amount } };
}

export function book(payments: Record<string, number>, changes: Record<string, Write["arguments"]> = {}): Write {
  const input = {
    user_id: "ada",
    origin: "AAA",
    destination: "BBB",
    flight_type: "one_way",
    cabin: "economy",
    flights: flightsOf(["AB mon"]),
    passengers: [ADA],
    payment_methods: Object.entries(payments).map(([payment_id, amount]) => ({ payment_id, amount })),
    total_baggages: 0,
    nonfree_baggages: 0,
    insurance: "no",
  };
  return { name: "book_reservation", arguments: { ...input, ...changes } };
}
