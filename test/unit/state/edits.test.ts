import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { adopt, applyGuard, inDependencyOrder, restore } from "../../../functions/apply/engine/state/edits.ts";
import { Guard } from "../../../functions/apply/engine/state/guard.ts";
import { investigate } from "../../../functions/apply/engine/state/recovery.ts";
import { physicalName } from "../../../shared/kinds/names.ts";

const urnOf = (name) => `urn:pulumi:s::landfall::t::${name}`;
const entry = (name, id, fields = {}) => ({ urn: urnOf(name), type: "t", custom: true, id, ...fields });
const summary = (entries) => entries.map(({ id, delete: condemned }) => (condemned ? `-${id}` : id));

describe("adopting", () => {
  test("a replacement condemns the old resource, which stays above what must be deleted before it", () => {
    const state = [entry("a", "a1"), entry("b", "b1", { dependencies: [urnOf("a")] })];
    expect(summary(inDependencyOrder(adopt(state, entry("a"), "a2")))).toEqual(["a2", "-a1", "b1"]);
  });

  test("a failed create depends on what its inputs name", () => {
    const [, , adopted] = adopt(
      [entry("a", "vpc-1"), entry("b", "vpc-12")],
      entry("c", "", { inputs: { vpcId: "vpc-1" } }),
      "c1",
    );
    expect(adopted.dependencies).toEqual([urnOf("a")]);
  });
});

test("restoring takes back a replaced resource and an earlier revision", () => {
  const state = [entry("a", "a2"), entry("rev", "r2", { inputs: { n: 2 } }), entry("a", "a1", { delete: true })];
  const inventory = [entry("a", "a1"), { ...entry("rev", "r1"), state: { inputs: { n: 1 }, outputs: {} } }];
  const restored = inDependencyOrder(restore(state, inventory));
  expect(summary(restored)).toEqual(["a1", "-a2", "r1"]);
  expect(restored[2].inputs).toEqual({ n: 1 });
});

test("any state comes out whole and in an order that Pulumi takes", async () => {
  const name = fc.constantFrom(..."abcdef");
  const states = fc.uniqueArray(fc.record({ name, old: fc.boolean(), needs: fc.array(name, { maxLength: 3 }) }), {
    selector: ({ name, old }) => name + old,
  });
  const property = fc.property(states, (drawn) => {
    const ordered = inDependencyOrder(
      drawn.map(({ name, old, needs }) => entry(name, name + old, { delete: old, dependencies: needs.map(urnOf) })),
    );
    expect(ordered).toHaveLength(drawn.length);
    ordered.forEach(({ urn, dependencies, delete: old }, index) => {
      const earlier = ordered.slice(0, index).map((other) => other.urn);
      expect(earlier).toEqual(expect.arrayContaining(dependencies));
      if (!old) expect(earlier).not.toContain(urn);
    });
  });
  await fc.assert(property, { seed: 4, numRuns: 300 });
});

describe("the guard", () => {
  const state = [
    entry("web", "1"),
    entry("web.logs", "2"),
    entry("web+closed", "3"),
    entry("web.rule", "4", { type: "rule" }),
    entry("eks", undefined, { custom: false }),
    entry("eks-eksCluster", "5", { parent: urnOf("eks") }),
  ];
  const guarded = (allowance) =>
    applyGuard(state, new Guard({ rule: { routine: true } }, allowance, state)).flatMap(({ id, protect }) =>
      protect ? id : [],
    );

  test("covers all but routine types and parts", () => expect(guarded({ names: [] })).toEqual(["1", "2", "5"]));

  test("is lifted for every part and child of a named resource", () => {
    expect(guarded({ names: ["web"] })).toEqual(["5"]);
    expect(guarded({ names: ["eks"] })).toEqual(["1", "2"]);
  });

  test("lets a rollback delete only what was made since, also under an old id", () => {
    expect(
      guarded({ names: [], keeping: [entry("web", "1"), entry("web.logs", "2", { created: "earlier" })] }),
    ).toEqual(["1"]);
  });
});

describe("after an interruption", () => {
  const owner = { install: "i", stack: "s" };
  const ours = { "landfall:install": "i", "landfall:stack": "s", "landfall:resource": "web" };
  const look = (find, entries = []) =>
    investigate([{ type: "creating", resource: entry("web", undefined, { inputs: { name: "n" } }) }], entries, {
      owner,
      types: { t: { find: typeof find === "string" ? find : async () => find, naming: { field: "name" } } },
    });

  test("what carries this stack's tags is adopted", async () => {
    expect((await look({ id: "x", tags: ours })).orphans).toMatchObject([{ id: "x" }]);
  });

  test.each([
    {},
    { ...ours, "landfall:stack": "other" },
    { ...ours, "landfall:install": "other" },
    { ...ours, "landfall:resource": "api" },
  ])("what is tagged %o is not", async (tags) => expect((await look({ id: "x", tags })).orphans).toEqual([]));

  test("nor is what the state has under another spelling of its id", async () => {
    expect((await look({ id: "c/n", tags: ours }, [entry("web", "arn:n", { inputs: { name: "n" } })])).orphans).toEqual(
      [],
    );
  });

  test("what AWS is still making is waited for", async () => {
    expect(await look({ id: "x", tags: ours, busy: true })).toMatchObject({ orphans: [], busy: ["web"] });
  });

  test("what cannot be looked up is uncertain", async () => {
    expect((await look("impossible")).uncertain).toHaveLength(1);
  });
});

describe("a physical name", () => {
  const name = (stack, inputs = {}) =>
    physicalName({ install: "i", stack }, "web", { limit: 32, replacedBy: ["vpc.id"] }, inputs);

  test("changes with the inputs that force replacement, and with no others", () => {
    expect(name("s", { port: 1 })).toBe(name("s"));
    expect(name("s", { vpc: { id: "a" } })).not.toBe(name("s"));
  });

  test.each(["sg", "sg/sg", "internal/tools", "a_b.c", "x".repeat(128)])(
    "of the stack %s suits every service",
    (stack) => {
      expect(name(stack)).toMatch(/^(?!sg-|internal-)[A-Za-z0-9][A-Za-z0-9-]{0,30}[a-f0-9]$/);
    },
  );
});
