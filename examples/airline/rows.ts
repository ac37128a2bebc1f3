// The rows of the airline's database. Fields that neither a tool nor a rule reads pass through untouched.
import { z } from "zod";

export const Cabin = z.enum(["basic_economy", "economy", "business"]);
export const Status = z.enum(["available", "on time", "delayed", "flying", "landed", "cancelled"]);

export const FlightDate = z.looseObject({ flight_number: z.string(), date: z.string() });
export const Passenger = z.looseObject({ first_name: z.string(), last_name: z.string(), dob: z.string() });
export const Payment = z.looseObject({ payment_id: z.string(), amount: z.int() });
/** The tool takes "100" as readily as 100, and stores it as it comes. */
export const CertificateAmount = z.union([z.int(), z.string()]);

const Segment = FlightDate.extend({ origin: z.string(), destination: z.string(), price: z.int() });

export const Reservation = z.looseObject({
  reservation_id: z.string(),
  user_id: z.string(),
  origin: z.string(),
  destination: z.string(),
  flight_type: z.string(),
  cabin: Cabin,
  flights: z.array(Segment),
  passengers: z.array(Passenger),
  payment_history: z.array(Payment),
  created_at: z.string(),
  total_baggages: z.int(),
  nonfree_baggages: z.int(),
  insurance: z.string(),
  status: z.literal("cancelled").optional(),
});

const PaymentMethod = z.looseObject({
  source: z.enum(["credit_card", "gift_card", "certificate"]),
  amount: CertificateAmount.optional(),
});

export const User = z.looseObject({
  membership: z.enum(["regular", "silver", "gold"]),
  payment_methods: z.record(z.string(), PaymentMethod),
  reservations: z.array(z.string()),
});

const PerCabin = z.record(Cabin, z.int());

const Flight = z.object({
  origin: z.string(),
  destination: z.string(),
  dates: z.record(
    z.string(),
    z.object({ status: Status, available_seats: PerCabin.optional(), prices: PerCabin.optional() }),
  ),
});

export const Database = z.object({
  flights: z.record(z.string(), Flight),
  reservations: z.record(z.string(), Reservation),
  users: z.record(z.string(), User),
});

export type Cabin = z.infer<typeof Cabin>;
export type FlightDate = z.infer<typeof FlightDate>;
export type Flight = z.infer<typeof Flight>;
export type Segment = z.infer<typeof Segment>;
export type Reservation = z.infer<typeof Reservation>;
export type User = z.infer<typeof User>;
export type Database = z.infer<typeof Database>;
