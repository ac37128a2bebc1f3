// Plain reads of the store. They decide nothing: every judgement is in policy.yaml.
import { fact } from "pawl";
import { z } from "zod";
import { FlightDate, Reservation, Status, User } from "./rows.ts";
import { own, type Store } from "./store.ts";

/** A flight on a date. What the timetable does not have is null. */
const Leg = z.object({ origin: z.string().nullable(), destination: z.string().nullable(), status: Status.nullable() });

function legOf(store: Store, { flight_number, date }: FlightDate): z.infer<typeof Leg> {
  const flight = store.flight(flight_number);
  if (!flight) return { origin: null, destination: null, status: null };
  return { origin: flight.origin, destination: flight.destination, status: own(flight.dates, date)?.status ?? null };
}

export function airlineFacts(storeOf: (mission: string) => Store) {
  return [
    fact({
      name: "reservation",
      input: z.object({ reservation_id: z.string() }),
      output: Reservation.nullable(),
      fetch: ({ reservation_id }, { mission }) => storeOf(mission).reservations.get(reservation_id) ?? null,
    }),
    fact({
      name: "user",
      input: z.object({ user_id: z.string() }),
      output: User.nullable(),
      fetch: ({ user_id }, { mission }) => storeOf(mission).users.get(user_id) ?? null,
    }),
    fact({
      name: "legs",
      input: z.object({ flights: z.array(FlightDate) }),
      output: z.array(Leg),
      fetch: ({ flights }, { mission }) => flights.map((flight) => legOf(storeOf(mission), flight)),
    }),
    // The user's reservations as they stood when the episode began. A delay is still grounds for a certificate after
    // the delayed flight has been changed for another.
    fact({
      name: "original_trips",
      input: z.object({ user_id: z.string() }),
      output: z.array(Reservation.extend({ legs: z.array(Leg) })),
      fetch({ user_id }, { mission }) {
        const store = storeOf(mission);
        const ids = store.users.original(user_id)?.reservations ?? [];
        const trips = ids.flatMap((id) => store.reservations.original(id) ?? []);
        return trips.map((trip) => ({ ...trip, legs: trip.flights.map((flight) => legOf(store, flight)) }));
      },
    }),
  ];
}
