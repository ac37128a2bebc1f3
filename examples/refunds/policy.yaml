actions:
  refund:
    facts: { order: { orderId: input.orderId } }
    lock: input.orderId
    require:
      - name: own-order
        check: facts.order.customerId == mission.input.customerId
        message: The order is another customer's.
      - name: recent
        check: facts.order.ageDays <= 30
        message: The order is over 30 days old.
    caps:
      - name: per-order
        sum: input.amountCents
        per: input.orderId
        base: facts.order.refundedCents
        max: facts.order.paidCents
    approval: { when: input.amountCents > 10000, role: finance, expiresIn: 2d }
