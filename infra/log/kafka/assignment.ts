// Shares partition numbers among the members of a group.

/**
 * `held` gives each member's present partitions. The shares differ by one at most, and members keep what they can,
 * because a partition that moves must be rebuilt from the log by its new holder.
 */
export function assignPartitions(held: Map<string, number[]>, partitions: number): Map<string, number[]> {
  const members = [...held].sort(([, first], [, second]) => second.length - first.length);
  const free = new Set(Array.from({ length: partitions }, (_, partition) => partition));
  const quotaOf = (rank: number) => Math.ceil((partitions - rank) / members.length);

  const shares = members.map(([member, present], rank) => {
    const share = present.filter((partition) => free.has(partition)).slice(0, quotaOf(rank));
    for (const partition of share) free.delete(partition);
    return { member, share };
  });
  const rest = [...free];
  for (const [rank, { share }] of shares.entries()) share.push(...rest.splice(0, quotaOf(rank) - share.length));
  return new Map(shares.map(({ member, share }) => [member, share.sort((first, second) => first - second)]));
}
