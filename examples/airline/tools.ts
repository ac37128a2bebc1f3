// The six tools of τ-bench's airline that write, quirks included. They enforce none of the airline's rules.
import { z } from "zod";
import { BAG_DOLLARS, charge, fareDollars, INSURANCE_DOLLARS, offer, refuse, total } from "./pricing.ts";
import { Cabin, CertificateAmount, FlightDate, Passenger, Payment, type Reservation } from "./rows.ts";
import { own, type Store } from "./store.ts";

const NOW = "2024-05-15T15:00:00";
const NEW_RESERVATION_IDS = ["HATHAT", "HATHAU"];
const LAST_RESERVATION_ID = "HATHAV";
const NEW_CERTIFICATE_IDS = ["certificate_3221322", "certificate_3221323", "certificate_3221324"];

export interface Tool {
  name: string;
  input: z.ZodType;
  /** Changes the store, or throws `Refused` and leaves it as it was. */
  apply(store: Store, input: unknown): Reservation | string | null;
}

function tool<Fields extends z.ZodRawShape>(
  name: string,
  fields: Fields,
  apply: (store: Store, input: z.infer<z.ZodObject<Fields>>) => Reservation | string | null,
): Tool {
  const input = z.strictObject(fields);
  return { name, input, apply: (store, given) => apply(store, input.safeParse(given).data ?? refuse("bad arguments")) };
}

function update(store: Store, id: string, change: (reservation: Reservation) => void): Reservation {
  const reservation = store.reservations.get(id) ?? refuse("reservation not found");
  change(reservation);
  store.reservations.set(id, reservation);
  return reservation;
}

const book = tool(
  "book_reservation",
  {
    user_id: z.string(),
    origin: z.string(),
    destination: z.string(),
    flight_type: z.string(),
    cabin: Cabin,
    flights: z.array(FlightDate),
    passengers: z.array(Passenger),
    payment_methods: z.array(Payment),
    total_baggages: z.int(),
    nonfree_baggages: z.int(),
    insurance: z.string(),
  },
  (store, { payment_methods: payments, ...booking }) => {
    const user = store.users.get(booking.user_id) ?? refuse("user not found");
    const passengers = booking.passengers.length;
    const flights = booking.flights.map((wanted) => offer(store, wanted, booking.cabin, passengers));
    const insuranceDollars = booking.insurance === "yes" ? INSURANCE_DOLLARS * passengers : 0;
    const price = fareDollars(flights, passengers) + insuranceDollars + BAG_DOLLARS * booking.nonfree_baggages;

    for (const { payment_id: id, amount } of payments) {
      const method = own(user.payment_methods, id) ?? refuse(`payment method ${id} not found`);
      const isShort = method.source !== "credit_card" && Number(method.amount) < amount;
      if (isShort) refuse(`not enough balance in payment method ${id}`);
    }
    const paid = total(payments.map(({ amount }) => amount));
    if (paid !== price) refuse(`payment amount does not add up, total price is ${price}, but paid ${paid}`);
    for (const { payment_id: id, amount } of payments) {
      const method = user.payment_methods[id];
      if (method?.source === "gift_card") method.amount = Number(method.amount) - amount;
      if (method?.source === "certificate") delete user.payment_methods[id];
    }

    const id = NEW_RESERVATION_IDS.find((free) => !store.reservations.get(free)) ?? LAST_RESERVATION_ID;
    const reservation = { ...booking, reservation_id: id, flights, payment_history: payments, created_at: NOW };
    user.reservations.push(id);
    store.users.set(booking.user_id, user);
    store.reservations.set(id, reservation);
    return reservation;
  },
);

const cancel = tool("cancel_reservation", { reservation_id: z.string() }, (store, input) =>
  update(store, input.reservation_id, (reservation) => {
    const refunds = reservation.payment_history.map(({ payment_id, amount }) => ({ payment_id, amount: 0 - amount }));
    reservation.payment_history.push(...refunds);
    reservation.status = "cancelled";
  }),
);

const changeFlights = tool(
  "update_reservation_flights",
  { reservation_id: z.string(), cabin: Cabin, flights: z.array(FlightDate), payment_id: z.string() },
  (store, input) =>
    update(store, input.reservation_id, (reservation) => {
      const passengers = reservation.passengers.length;
      const kept = input.cabin === reservation.cabin ? reservation.flights : [];
      const flights = input.flights.map((wanted) => {
        const held = kept.find(
          ({ flight_number, date }) => flight_number === wanted.flight_number && date === wanted.date,
        );
        if (!held) return offer(store, wanted, input.cabin, passengers);
        return { ...wanted, price: held.price, origin: held.origin, destination: held.destination };
      });
      const difference = fareDollars(flights, passengers) - fareDollars(reservation.flights, passengers);
      charge(store, reservation, input.payment_id, difference);
      // The original never stores the new cabin, and the recorded results depend on that.
      reservation.flights = flights;
    }),
);

const changeBags = tool(
  "update_reservation_baggages",
  { reservation_id: z.string(), total_baggages: z.int(), nonfree_baggages: z.int(), payment_id: z.string() },
  (store, input) =>
    update(store, input.reservation_id, (reservation) => {
      const added = Math.max(0, input.nonfree_baggages - reservation.nonfree_baggages);
      charge(store, reservation, input.payment_id, BAG_DOLLARS * added);
      reservation.total_baggages = input.total_baggages;
      reservation.nonfree_baggages = input.nonfree_baggages;
    }),
);

const changePassengers = tool(
  "update_reservation_passengers",
  { reservation_id: z.string(), passengers: z.array(Passenger) },
  (store, input) =>
    update(store, input.reservation_id, (reservation) => {
      if (input.passengers.length !== reservation.passengers.length) refuse("number of passengers does not match");
      reservation.passengers = input.passengers;
    }),
);

const sendCertificate = tool(
  "send_certificate",
  { user_id: z.string(), amount: CertificateAmount },
  (store, { user_id: userId, amount }) => {
    const user = store.users.get(userId) ?? refuse("user not found");
    const id = NEW_CERTIFICATE_IDS.find((free) => !own(user.payment_methods, free));
    if (id === undefined) return null;
    user.payment_methods[id] = { source: "certificate", amount, id };
    store.users.set(userId, user);
    return `Certificate ${id} added to user ${userId} with amount ${amount}.`;
  },
);

export const TOOLS = [book, cancel, changeFlights, changeBags, changePassengers, sendCertificate];
