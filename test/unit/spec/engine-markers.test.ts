import { runtime } from "@pulumi/pulumi";
import { expect, test } from "vitest";
import { readSpec } from "../../../shared/kinds/registry/schemas.ts";
import { resolveResource } from "../../../shared/spec/resolve.ts";
import { errorsOf, service, specOf } from "./reading.ts";

const { specialSigKey: KEY, specialAssetSig: ASSET, unknownValue } = runtime;
const cluster = (field: string) => `version: 1\nresources:\n  it:\n    kind: EcsCluster\n    ${field}\n`;

test.each([
  ["a resource's tags", cluster(`tags: {${KEY}: ${ASSET}, path: notes.txt}`), "5:12"],
  ["a list of tags", service().replace("taskDefinition:", `tags: [{key: ${KEY}}]\n    taskDefinition:`), "5:18"],
  ["the spec's tags", `${cluster("")}tags: {${KEY}: ${ASSET}}`, "6:8"],
  ["a container's labels", service(`dockerLabels: {${KEY}: x}`), "8:24"],
  ["outputs, which other stacks import", `${cluster("")}outputs: {a: [{__pulumiAsset: true}]}`, "6:16"],
  ["a name", cluster(`name: a${unknownValue}`), "5:11"],
])("a text that Pulumi reserves is refused in %s, though not in a stored release", (_, source, place) => {
  expect(errorsOf(source)).toEqual([`${place} Pulumi reserves this text, and would not take it as data. Use another.`]);
  expect(readSpec(Buffer.from(source), { stored: true }).valid).toBe(true);
});

test("the signature cannot arrive through a reference", () => {
  const spec = specOf(`${cluster("tags: ${other.tags}")}imports: {other: other}`);
  expect(resolveResource(spec, "it", () => ({ team: "web" })).problems).toEqual([]);
  expect(resolveResource(spec, "it", () => ({ [KEY]: ASSET })).problems).toMatchObject([{ path: ["tags", KEY] }]);
});
