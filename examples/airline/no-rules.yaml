# yaml-language-server: $schema=../../schemas/policy.schema.json
# The baseline: every write that fits its tool's schema goes to the store.
actions:
  book_reservation: {}
  cancel_reservation: {}
  update_reservation_flights: {}
  update_reservation_baggages: {}
  update_reservation_passengers: {}
  send_certificate: {}
