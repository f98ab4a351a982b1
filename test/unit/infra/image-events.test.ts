import { expect, test } from "vitest";
import { requestsFor } from "../../../functions/trigger/route.ts";
import { TARGET_EVENTS } from "../../../infra/patterns.ts";
import { stateKeys } from "../../../shared/store/keys.ts";
import { topics } from "../../../shared/store/subscriptions.ts";

const [origin, replica] = [
  { accountId: "111111111111", region: "us-west-2" },
  { accountId: "222222222222", region: "eu-west-1" },
];

/** The fields are those of the sample in ECR's user guide. */
const replicated = (result = "SUCCESS") => ({
  id: "e1",
  source: "aws.ecr",
  "detail-type": "ECR Replication Action",
  account: replica.accountId,
  region: replica.region,
  detail: {
    result,
    "action-type": "REPLICATE",
    "repository-name": "shop",
    "image-tag": "live",
    "source-account": origin.accountId,
    "source-region": origin.region,
  },
});

function route(event, place) {
  const topic = topics.image(place, "shop", "live");
  const store = {
    list: async (prefix) => (prefix === stateKeys.subscribers(topic) ? [{ key: `${prefix}web` }] : []),
    read: async () => ({ topics: [topic], lastGood: { topics: [topic] } }),
  };
  return requestsFor(event, { store });
}

test("the installed rules let a replicated image's event through", () => {
  const { source, "detail-type": type, detail } = replicated();
  const one = (value) => expect.arrayContaining([value]);
  expect(TARGET_EVENTS.images).toEqual({
    source: one(source),
    "detail-type": one(type),
    detail: { "action-type": one(detail["action-type"]), result: one(detail.result) },
  });
});

test("a replicated image redeploys the stacks that use the replica, once it has arrived", async () => {
  const trigger = { type: "imagePush", subject: "shop:live" };
  expect(await route(replicated(), replica)).toMatchObject([{ stack: "web", trigger }]);
  expect(await route(replicated(), origin)).toEqual([]);
  expect(await route(replicated("FAILED"), replica)).toEqual([]);
});
