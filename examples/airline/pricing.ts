// What the tools share: finding a seat, and taking a payment. The refusals are worded as in τ-bench.
import { Refused } from "pawl";
import type { Cabin, FlightDate, Reservation, Segment } from "./rows.ts";
import { own, type Store } from "./store.ts";

export const BAG_DOLLARS = 50;
export const INSURANCE_DOLLARS = 30;

export function refuse(why: string): never {
  throw new Refused(why);
}

export function total(amounts: number[]): number {
  return amounts.reduce((sum, amount) => sum + amount, 0);
}

export function fareDollars(segments: Segment[], passengers: number): number {
  return passengers * total(segments.map(({ price }) => price));
}

export function offer(store: Store, wanted: FlightDate, cabin: Cabin, passengers: number): Segment {
  const { flight_number: number, date } = wanted;
  const flight = store.flight(number) ?? refuse(`flight ${number} not found`);
  const day = own(flight.dates, date) ?? refuse(`flight ${number} not found on date ${date}`);
  if (day.status !== "available" || !day.prices) refuse(`flight ${number} not available on date ${date}`);
  if ((day.available_seats?.[cabin] ?? 0) < passengers) refuse(`not enough seats on flight ${number}`);
  return { ...wanted, price: day.prices[cabin], origin: flight.origin, destination: flight.destination };
}

/** Charges the owner, or refunds a negative amount, and notes it in `reservation`. Nothing may refuse after this. */
export function charge(store: Store, reservation: Reservation, paymentId: string, dollars: number): void {
  const owner = store.users.get(reservation.user_id) ?? refuse("user not found");
  const method = own(owner.payment_methods, paymentId) ?? refuse("payment method not found");
  if (method.source === "certificate") refuse("certificate cannot be used to update reservation");
  if (method.source === "gift_card") {
    if (Number(method.amount) < dollars) refuse("gift card balance is not enough");
    method.amount = Number(method.amount) - dollars;
    store.users.set(reservation.user_id, owner);
  }
  if (dollars !== 0) reservation.payment_history.push({ payment_id: paymentId, amount: dollars });
}
