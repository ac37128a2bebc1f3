import { expect, test } from "vitest";
import { readDataset } from "../../../examples/airline/dataset.ts";
import { measure } from "../../../examples/airline/measure.ts";
import { describeKafka, kafka } from "../../support/kafka.ts";
import { dataFolder } from "./recordings.ts";

describeKafka("the airline example on Kafka", () => {
  test("its figures are those of the embedded log", async () => {
    const dataset = readDataset(dataFolder());
    const onKafka = await measure(dataset, { kafka });
    expect(onKafka[0]).toMatchObject({ wrongStopped: 1, groundTruthStopped: 1 });
    expect(onKafka).toEqual(await measure(dataset));
  }, 120_000);
});
