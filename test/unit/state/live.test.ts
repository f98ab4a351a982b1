import { expect, test } from "vitest";
import { couldBeRefused, shapesOf } from "../../../functions/apply/engine/state/shapes.ts";
import { noteInventory, surveyState } from "../../../functions/apply/engine/state/survey.ts";
import { TYPES } from "../../../shared/kinds/registry/resource-types.ts";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";

const SERVICE = "aws:ecs/service:Service";
const owner = { install: "one", stack: "web" };
const OURS = { "landfall:install": "one", "landfall:stack": "web" };
const entry = (type, name, id, inputs = {}) => ({
  urn: `urn:pulumi:web::landfall::${type}::${name}`,
  type,
  custom: true,
  id,
  inputs,
  outputs: {},
});

/** The real types, which see what `live` holds for each id. */
function observer(live) {
  const look = async () => new Map(Object.entries(live));
  const types = Object.entries(TYPES).map(([token, type]) => [token, { ...type, look, find: async () => undefined }]);
  return { owner, types: Object.fromEntries(types) };
}

async function surveyAfter(entries, before, after) {
  return surveyState(entries, (await noteInventory(entries, observer(before))).inventory, observer(after));
}

test.each([
  ["another stack's", "shop", { ...OURS, "landfall:stack": "other" }, true],
  ["another install's", "shop", { ...OURS, "landfall:install": "two" }, true],
  ["untagged under a name that anyone could give", "shop", {}, true],
  ["untagged under a name that Landfall made", "web-0123abcd", {}, false],
])("a service that is %s", async (_, id, tags, isForeign) => {
  const service = entry(SERVICE, "web", id);
  const survey = await surveyAfter([service], { [id]: { tags: OURS } }, { [id]: { tags } });
  expect(survey).toMatchObject({ stale: true, forget: isForeign ? [service] : [] });
});

test("order, empty values and AWS's own tags are no change, and a new value is one", async () => {
  const entries = [entry(SERVICE, "web", "shop")];
  const shop = (settings, tags = OURS) => ({ shop: { tags, settings } });
  const before = shop({ subnets: ["a", "b"], strategy: undefined });
  const same = shop({ subnets: ["b", "a"], strategy: [] }, { ...OURS, "aws:owner": "aws" });
  expect((await surveyAfter(entries, before, same)).stale).toBe(false);
  expect((await surveyAfter(entries, before, shop({ subnets: ["a", "b"], strategy: ["spread"] }))).stale).toBe(true);
});

test("where a listener forwards is the spec's, unless a spare target group says that rollouts shift it", async () => {
  const listener = entry("aws:lb/listener:Listener", "lb.listener-80", "listener", { defaultActions: ["blue"] });
  const [blue, green] = ["blue", "green"].map((id) => entry("aws:lb/targetGroup:TargetGroup", `lb.${id}`, id));
  const forwarding = (DefaultActions) => ({ listener: { settings: { DefaultActions } }, blue: {}, green: {} });
  expect((await surveyAfter([blue, listener], forwarding("blue"), forwarding("green"))).stale).toBe(true);
  expect((await surveyAfter([blue, green, listener], forwarding("blue"), forwarding("green"))).stale).toBe(false);
});

test("only a change that could take a name or remove something is previewed first", () => {
  const specWith = (fields = {}, task = {}, others = {}) => {
    const taskDefinition = { cpu: 256, memory: 512, container: { image: "app:1" }, ...task };
    const web = { kind: "EcsService", launchType: "FARGATE", taskDefinition, ...fields };
    return readSpec(new TextEncoder().encode(JSON.stringify({ version: 1, resources: { web, ...others } })), {}).spec;
  };
  const entries = [entry(SERVICE, "web", "shop")];
  const last = { shapes: shapesOf(specWith()), inventory: entries };
  const everyday = [
    specWith({ desiredCount: 3 }, { container: { image: "app:2", environment: { MODE: "fast" } } }),
    specWith({}, {}, { group: { kind: "SecurityGroup" } }),
  ];
  const risky = [
    specWith({ name: "shop" }),
    specWith({}, { logGroup: null }),
    specWith({}, {}, { cluster: { kind: "EcsCluster", name: "shop" } }),
  ];
  expect(everyday.map((spec) => couldBeRefused(spec, last, entries))).toEqual([false, false]);
  expect(risky.map((spec) => couldBeRefused(spec, last, entries))).toEqual([true, true, true]);
  expect(couldBeRefused(specWith(), { inventory: entries }, entries)).toBe(true);
  expect(couldBeRefused(specWith(), undefined, [])).toBe(false);
});
