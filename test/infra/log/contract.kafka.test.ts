import { openKafkaLog } from "../../../infra/log/kafka/log.ts";
import { describeKafka } from "../../support/kafka.ts";
import { describeLogContract } from "./contract.ts";
import { freshOptions } from "./kafka-logs.ts";

describeKafka("Kafka", () => describeLogContract("on one broker", () => openKafkaLog(freshOptions())));
