// Runs a service on each partition that this process is leased, and on no other.
import type { Lease } from "../log/port.ts";
import type { Hub } from "../stream/hub.ts";
import type { Running } from "./running.ts";

/** `start` is told how to report that another process has taken its partition after all. */
export async function leased(
  hub: Hub,
  role: string,
  start: (partition: number, onFenced: () => void) => Running,
): Promise<Running> {
  const running = new Map<number, Running>();
  const leaving = new Set<Running>();
  let closed = false;
  let lease: Lease | undefined;
  let assigned: (ready: Promise<unknown>) => void;
  const ready = new Promise<unknown>((resolve) => {
    assigned = resolve;
  });

  function assign(partitions: number[]): void {
    if (closed) return;
    for (const [partition, service] of running) {
      if (partitions.includes(partition)) continue;
      running.delete(partition);
      // Calls under way get the chance to record their outcome. The next owner's claim fences whatever comes later.
      leaving.add(service);
      service.finish().then(() => {
        leaving.delete(service);
        service.close();
      }, hub.fail);
    }
    for (const partition of partitions.filter((share) => !running.has(share))) {
      const service = start(partition, () => {
        if (running.get(partition) !== service) return;
        running.delete(partition);
        lease?.renew();
      });
      running.set(partition, service);
    }
    assigned(Promise.all(Array.from(running.values(), (service) => service.ready)));
  }

  lease = await hub.log.lease(role, (partitions) => {
    try {
      assign(partitions);
    } catch (error) {
      hub.fail(error);
    }
  });
  return {
    // Where others share the work, this process may be given nothing, or lose it again before it has caught up.
    ready: hub.log.exclusive ? ready.then(() => {}) : Promise.resolve(),
    async finish() {
      closed = true;
      await Promise.all(Array.from(running.values(), (service) => service.finish()));
      await lease?.release();
    },
    close() {
      closed = true;
      for (const service of [...running.values(), ...leaving]) service.close();
    },
  };
}
