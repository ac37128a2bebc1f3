actions:
  order:
    facts: { holding: { symbol: input.symbol } }
    hours: { zone: America/New_York, from: "09:30", to: "16:00", days: [mon, tue, wed, thu, fri] }
    # Each base is the broker's own figure, which counts only what has settled. The council adds what is under way.
    caps:
      - name: position
        when: input.side == 'buy'
        sum: input.shares
        per: input.symbol
        base: facts.holding.shares
        max: 250
      - name: exposure
        when: input.side == 'buy'
        sum: input.shares * input.priceCents
        base: facts.holding.exposureCents
        max: 7000000
      # The mirror of `position`: a sale fills the room under the limit, which is full when no share is left.
      - name: no-short-sale
        when: input.side == 'sell'
        sum: input.shares
        per: input.symbol
        base: 250 - facts.holding.shares
        max: 250
