# What the council allows. An action that is not listed is refused. Conditions are in CEL.
actions:
  refund:
    require:
      - { name: small-enough, check: input.amountCents <= 50000, message: Refunds over 500.00 go to a manager. }
      - { name: own-order, check: input.orderId == mission.input.orderId }
    caps:
      - { name: per-order, sum: input.amountCents, per: input.orderId, max: 20000 }
      - { name: daily, sum: input.amountCents, window: 24h, max: 500000 }
    lock: input.orderId
    approval: { when: input.amountCents > 5000, expiresIn: 2d }
