import { expect, test } from "vitest";
import { entriesOf, readCheckpoint } from "../../../shared/store/checkpoint.ts";

const snapshot = { resources: [{ urn: "web", type: "service", inputs: { Name: "Web" } }] };

test.each([
  ["an update", { stack: "web", latest: snapshot }],
  ["an import", { Stack: "web", Latest: snapshot }],
])("the state is read whole as %s leaves it", async (_, checkpoint) => {
  const store = { readText: async () => JSON.stringify({ version: 3, checkpoint }) };
  expect(entriesOf(await readCheckpoint(store, "web"))).toEqual(snapshot.resources);
});
