actions:
  reply: {}
  refund:
    facts: { order: { orderId: input.orderId } }
    require:
      - { name: own-order, check: facts.order.customerId == mission.input.customerId, message: Not their order. }
    caps:
      - { name: per-order, sum: input.amountCents, per: input.orderId, max: facts.order.paidCents }
    approval: { when: "caps['per-order'].used + input.amountCents > 5000", expiresIn: 2d }
