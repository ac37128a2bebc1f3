// Sends finished spans through OpenTelemetry's SDK, which reads its own OTEL_* variables.
import { type Attributes, ROOT_CONTEXT, SpanStatusCode, trace } from "@opentelemetry/api";
import { OTLPTraceExporter as JsonExporter } from "@opentelemetry/exporter-trace-otlp-http";
import { OTLPTraceExporter as ProtobufExporter } from "@opentelemetry/exporter-trace-otlp-proto";
import { defaultResource, detectResources, envDetector, resourceFromAttributes } from "@opentelemetry/resources";
import { BasicTracerProvider, BatchSpanProcessor, type SpanExporter } from "@opentelemetry/sdk-trace-base";
import { InputError, messageOf } from "../../schemas/errors.ts";
import type { Logger } from "./logger.ts";

export interface FinishedSpan {
  /** In hexadecimal: 32 digits for the trace, and 16 for a span. */
  traceId: string;
  spanId: string;
  parentId: string | null;
  name: string;
  startedAt: number;
  endedAt: number;
  failed: boolean;
  attributes: Attributes;
  events: { name: string; at: number }[];
}

export interface SpanSink {
  /** Never waits. While the collector is down or slow, spans are dropped. */
  send(span: FinishedSpan): void;
  /** Sends what is queued. It never rejects. */
  close(): Promise<void>;
}

/** The SDK's own default is too short for a catch-up. This is 30 batches, which its exporters can send at once. */
const MAX_QUEUED_SPANS = 15_000;

export function openSpanSink(logger: Logger, exporter: SpanExporter = otlpExporter()): SpanSink {
  const queue = process.env.OTEL_BSP_MAX_QUEUE_SIZE ? {} : { maxQueueSize: MAX_QUEUED_SPANS };
  // The SDK takes no ids from its caller, but asks this generator while it starts a span.
  const next = { traceId: "", spanId: "" };
  const provider = new BasicTracerProvider({
    idGenerator: { generateTraceId: () => next.traceId, generateSpanId: () => next.spanId },
    resource: defaultResource()
      .merge(resourceFromAttributes({ "service.name": "pawl" }))
      .merge(detectResources({ detectors: [envDetector] })),
    spanProcessors: [new BatchSpanProcessor(reporting(exporter, logger), queue)],
  });
  const tracer = provider.getTracer("pawl");

  /** The parent is never ended, so it is not sent. Starting it as a root lets the sampler judge the whole trace. */
  function childOf(parentId: string) {
    next.spanId = parentId;
    return trace.setSpan(ROOT_CONTEXT, tracer.startSpan("parent", {}, ROOT_CONTEXT));
  }

  return {
    send({ traceId, spanId, parentId, name, startedAt, endedAt, failed, attributes, events }) {
      next.traceId = traceId;
      const context = parentId === null ? ROOT_CONTEXT : childOf(parentId);
      next.spanId = spanId;
      const span = tracer.startSpan(name, { startTime: new Date(startedAt), attributes }, context);
      for (const event of events) span.addEvent(event.name, new Date(event.at));
      if (failed) span.setStatus({ code: SpanStatusCode.ERROR });
      // The two times may come from the clocks of two machines.
      span.end(new Date(Math.max(startedAt, endedAt)));
    },
    close: () => provider.shutdown().catch(() => {}),
  };
}

function otlpExporter(): SpanExporter {
  const setting = (name: string) => {
    const variable = [`OTEL_EXPORTER_OTLP_TRACES_${name}`, `OTEL_EXPORTER_OTLP_${name}`].find((v) => process.env[v]);
    return { variable, value: variable && process.env[variable]?.trim() };
  };
  const [endpoint, protocol] = [setting("ENDPOINT"), setting("PROTOCOL")];
  // The SDK would pass over a bad address in silence, and send to localhost.
  if (!/^https?:$/.test(URL.parse(endpoint.value ?? "")?.protocol ?? "")) {
    throw new InputError(`${endpoint.variable} must be a URL such as http://collector:4318.`);
  }
  if (protocol.value === "http/json") return new JsonExporter();
  if (!protocol.value || protocol.value === "http/protobuf") return new ProtobufExporter();
  throw new InputError(`${protocol.variable} is ${protocol.value}. Pawl sends traces as http/protobuf or http/json.`);
}

/** The SDK tells nobody of a failed export. */
function reporting(exporter: SpanExporter, logger: Logger): SpanExporter {
  return {
    export(spans, done) {
      exporter.export(spans, (result) => {
        if (result.error) logger.warn({ spans: spans.length, reason: messageOf(result.error) }, "spans were not sent");
        done(result);
      });
    },
    shutdown: () => exporter.shutdown(),
  };
}
