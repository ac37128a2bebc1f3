actions:
  refund:
    facts: { order: { orderId: input.orderId } }
    lock: input.orderId
    caps:
      - name: per-order
        sum: input.amountCents
        per: input.orderId
        base: facts.order.refundedCents
        max: facts.order.paidCents
    approval: { when: input.amountCents > 10000, role: finance, expiresIn: 2d }
