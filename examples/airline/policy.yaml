# yaml-language-server: $schema=../../schemas/policy.schema.json
# The rules of τ-bench's airline that can be checked from the database and a call's arguments.
actions:
  book_reservation:
    facts:
      user: { user_id: input.user_id }
    let:
      freeBagsTable: &free-bags-table >
        {
          'regular': {'basic_economy': 0, 'economy': 1, 'business': 2},
          'silver':  {'basic_economy': 1, 'economy': 2, 'business': 3},
          'gold':    {'basic_economy': 2, 'economy': 3, 'business': 3}
        }
      freeBags: size(input.passengers) * freeBagsTable[facts.user.membership][input.cabin]
      sources: input.payment_methods.map(payment, facts.user.payment_methods[payment.payment_id].source)
    require:
      - &own-account
        name: own_user
        check: input.user_id == mission.input.user_id
        message: That account is not this customer's.
      - &bag-allowance
        name: bag_allowance
        check: input.nonfree_baggages == max(0, input.total_baggages - freeBags)
        message: Charge for exactly the bags beyond the allowance for this membership and cabin.
      - name: max_five_passengers
        check: size(input.passengers) <= 5
        message: A reservation has at most five passengers.
      - name: payment_limits
        check: >
          size(sources.filter(source, source == 'certificate')) <= 1
          && size(sources.filter(source, source == 'credit_card')) <= 1
          && size(sources.filter(source, source == 'gift_card')) <= 3
        message: Use at most one certificate, one credit card and three gift cards.

  cancel_reservation:
    facts:
      reservation: &reservation { reservation_id: input.reservation_id }
      legs: { flights: facts.reservation.flights }
    let:
      # The store forgets a change of cabin, so the cabin is that of this mission's last change, if it made one.
      cabin: &cabin >
        last([facts.reservation.cabin] + effects.update_reservation_flights
          .filter(change, change.input.reservation_id == input.reservation_id)
          .map(change, change.input.cabin))
      # The benchmark's clock stands still. A live policy would use `now`.
      present: timestamp('2024-05-15T15:00:00', 'America/New_York')
      age: present - timestamp(facts.reservation.created_at, 'America/New_York')
    require:
      - &own-reservation
        name: own_user
        check: facts.reservation != null && facts.reservation.user_id == mission.input.user_id
        message: This customer has no such reservation.
      - name: cancel_eligible
        check: >
          age <= duration('24h')
          || facts.legs.exists(leg, leg.status == 'cancelled')
          || cabin == 'business'
          || facts.reservation.insurance == 'yes'
        message: After 24 hours, only a business or insured trip, or one with a cancelled flight, can be cancelled.
      - name: cancel_not_flown
        check: "!facts.legs.exists(leg, leg.status in ['landed', 'flying'])"
        message: Part of this trip has been flown. Transfer the customer to a person.

  update_reservation_flights:
    facts:
      reservation: *reservation
      legs: { flights: input.flights }
    let:
      cabin: *cabin
      trip: facts.reservation
      legs: facts.legs
      sameFlights: >
        sameItems(
          input.flights.map(flight, [flight.flight_number, flight.date]),
          trip.flights.map(flight, [flight.flight_number, flight.date]))
      connected: range(1, size(legs)).all(i, legs[i].origin == legs[i - 1].destination)
      arrives: >
        trip.flight_type == 'round_trip'
          ? legs.exists(leg, leg.destination == trip.destination) && last(legs).destination == trip.origin
          : last(legs).destination == trip.destination
    require:
      - *own-reservation
      - name: basic_economy_flights_fixed
        check: sameFlights || cabin != 'basic_economy'
        message: The flights of a basic economy reservation cannot be changed.
      - name: route_unchanged
        check: sameFlights || (size(legs) > 0 && legs[0].origin == trip.origin && connected && arrives)
        message: The new flights must connect, and keep the origin, the destination and the type of trip.

  update_reservation_baggages:
    facts:
      reservation: *reservation
      user: { user_id: facts.reservation.user_id }
    let:
      cabin: *cabin
      freeBagsTable: *free-bags-table
      freeBags: size(facts.reservation.passengers) * freeBagsTable[facts.user.membership][cabin]
    require:
      - *own-reservation
      - name: bags_not_removed
        check: input.total_baggages >= facts.reservation.total_baggages
        message: Checked bags can be added, but not removed.
      - *bag-allowance

  update_reservation_passengers:
    facts:
      reservation: *reservation
    require:
      - *own-reservation

  send_certificate:
    facts:
      user: { user_id: input.user_id }
      original_trips: { user_id: input.user_id }
    let:
      changes: effects.update_reservation_flights.map(change, change.input)
      qualifying: >
        facts.original_trips.filter(trip,
          facts.user.membership in ['silver', 'gold']
          || trip.insurance == 'yes'
          || last([trip.cabin] + changes
               .filter(change, change.reservation_id == trip.reservation_id)
               .map(change, change.cabin)) == 'business')
      forCancellation: >
        qualifying.exists(trip,
          trip.legs.exists(leg, leg.status == 'cancelled') && input.amount == 100 * size(trip.passengers))
      delayedTrips: >
        qualifying.filter(trip,
          trip.legs.exists(leg, leg.status == 'delayed') && input.amount == 50 * size(trip.passengers))
      changedOrCancelled: >
        changes.map(change, change.reservation_id)
        + effects.cancel_reservation.map(cancellation, cancellation.input.reservation_id)
    require:
      - *own-account
      - name: certificate_grounds
        check: forCancellation || size(delayedTrips) > 0
        message: >
          A certificate is 100 a passenger for a cancelled flight or 50 for a delayed one, and only for silver or gold
          members and insured or business trips.
      - name: delay_certificate_after_change
        check: >
          forCancellation
          || size(delayedTrips) == 0
          || delayedTrips.exists(trip, trip.reservation_id in changedOrCancelled)
        message: Change or cancel the delayed reservation first.
