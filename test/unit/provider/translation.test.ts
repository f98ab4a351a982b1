import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { rmSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { fileFor, writeAsset } from "../../../local/provider/bridge/assets.ts";
import { ignoringChanges } from "../../../local/provider/bridge/property-path.ts";
import { propose } from "../../../local/provider/bridge/proposal.ts";
import { refreshedInputs } from "../../../local/provider/bridge/read-inputs.ts";
import { shapeOf } from "../../../local/provider/bridge/shape.ts";
import { toPulumi, toTerraform } from "../../../local/provider/bridge/values.ts";
import { SIGNATURE, UNKNOWN } from "../../../local/provider/pulumi/provider.ts";

const attribute = (name, type, flags = {}) => ({ name, type: JSON.stringify(type), optional: true, ...flags });
const inner = {
  attributes: [attribute("from_port", "number"), attribute("rule_id", "string", { computed: true })],
  blocks: [],
};
const shape = shapeOf(
  {
    attributes: [attribute("tags", ["map", "string"]), attribute("subnet_id", ["set", "string"])],
    blocks: [
      { name: "health_check", nesting: 2, maxItems: 1, block: inner },
      { name: "policy", nesting: 3, block: inner },
    ],
  },
  "aws_example",
);

test("names and shapes change on the way to Terraform and back, and a map's keys do not", () => {
  const inputs = {
    tags: { team_name: "a" },
    subnetIds: UNKNOWN,
    healthCheck: { fromPort: 0 },
    policies: [{ fromPort: 1 }],
  };
  const { value, failures } = toTerraform(shape, inputs);
  expect(failures).toEqual([]);
  expect(value).toMatchObject({
    tags: inputs.tags,
    health_check: [{ from_port: 0, rule_id: null }],
    policy: [{ from_port: 1 }],
  });
  expect(toPulumi(shape, value)).toEqual(inputs);
});

test("an item of a set keeps the computed attributes of the prior item that it continues", () => {
  const state = (policies) => toTerraform(shape, { policies }).value;
  const prior = state([
    { fromPort: 1, ruleId: "one" },
    { fromPort: 2, ruleId: "two" },
  ]);
  expect(propose(shape, prior, state([{ fromPort: 2 }, { fromPort: 3 }]))).toEqual(
    state([{ fromPort: 2, ruleId: "two" }, { fromPort: 3 }]),
  );
});

test.each([
  ["count", { count: 1 }, { count: 5 }, { count: 5 }],
  ["count", { count: 1 }, {}, {}],
  ["count", {}, { count: 0 }, { count: 0 }],
  [
    'tags["a.b"]',
    { tags: { "a.b": "new", c: "new" } },
    { tags: { "a.b": "old", c: "old" } },
    { tags: { "a.b": "old", c: "new" } },
  ],
  ["tags.a", {}, { tags: { a: "old", b: "old" } }, { tags: { a: "old" } }],
  [
    "rules[*].weight",
    { rules: [{ weight: 1 }, { weight: 1 }] },
    { rules: [{ weight: 9 }] },
    { rules: [{ weight: 9 }, { weight: 1 }] },
  ],
])("ignoring %s turns %j with the state %j into %j", (path, inputs, outputs, expected) => {
  expect(ignoringChanges(inputs, outputs, [path])).toEqual(expected);
});

test("an archive becomes a zip file that another program can read", () => {
  const archive = (assets) => ({ [SIGNATURE]: "0def7320c3a5731c473e5ecbe6d01bc7", hash: randomUUID(), assets });
  const code = archive({ "index.mjs": { text: "één" }, lib: archive({ "empty.txt": { text: "" } }) });
  writeAsset(code);
  onTestFinished(() => rmSync(fileFor(code)));
  const script =
    "import json, sys, zipfile; z = zipfile.ZipFile(sys.argv[1]); print(json.dumps({n: z.read(n).decode() for n in z.namelist()}))";
  const files = JSON.parse(execFileSync("python", ["-c", script, fileFor(code)], { encoding: "utf8" }));
  expect(files).toEqual({ "index.mjs": "één", "lib/empty.txt": "" });
});

test("refreshed inputs follow the items of a set that comes back in another order", () => {
  const [fargate, spot] = [{ name: "FARGATE", base: 1 }, { name: "SPOT" }];
  const live = [{ ...spot, base: 0 }, fargate, { name: "added", base: 2 }];
  expect(refreshedInputs({ strategies: [fargate, spot] }, { strategies: live, arn: "arn" })).toEqual({
    strategies: [spot, fargate, live[2]],
  });
});
