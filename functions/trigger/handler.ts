import pMap from "p-map";
import { startExecution } from "../../shared/deployment/executions.ts";
import { executionName } from "../../shared/deployment/request.ts";
import { lambda } from "../../shared/lambda/handler.ts";
import { type BusEvent, requestsFor } from "./route.ts";

export const handler = lambda("trigger", async (event: BusEvent, services): Promise<void> => {
  const requests = await requestsFor(event, services);
  await pMap(requests, (request) => startExecution(services, request), { concurrency: 8, stopOnError: false });
  services.logger.info(`${event["detail-type"]} started: ${requests.map(executionName).join(", ") || "nothing"}`);
});
