// Metrics whose values are read when Prometheus asks, so that nothing is counted on the hot path.
import { Counter, Gauge, type Registry } from "prom-client";

export type Sample = [labels: Record<string, string | number>, value: number];

export interface Metric {
  /** One that ends in `_total` is a counter, and any other a gauge. */
  name: `pawl_${string}`;
  help: string;
  labels?: readonly string[];
  /** Undefined while it cannot be known. The metric is then absent, and not zero. */
  read(): Sample[] | undefined | Promise<Sample[] | undefined>;
}

export function addMetrics(registry: Registry, metrics: Metric[]): void {
  for (const { name, help, labels = [], read } of metrics) {
    const options = {
      name,
      help,
      labelNames: labels,
      registers: [registry],
      async collect() {
        const samples = (await read()) ?? [];
        metric.reset();
        // With no labels, a reset leaves a zero behind.
        if (labels.length === 0) metric.remove({});
        for (const [labelValues, value] of samples) metric.inc(labelValues, value);
      },
    };
    const metric: Counter | Gauge = name.endsWith("_total") ? new Counter(options) : new Gauge(options);
  }
}
