actions:
  refund:
    facts: { order: { orderId: input.orderId } }
    caps:
      - { name: per-order, sum: input.amountCents, per: input.orderId, max: facts.order.paidCents }
    approval: { when: input.amountCents > 5000, role: finance }
