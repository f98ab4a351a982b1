import { expect, test } from "vitest";
import { resolveExternals, topicsOf } from "../../../functions/validate/externals.ts";
import { groupResources } from "../../../shared/kinds/auto-scaling-group/resources.ts";
import { externalsOf } from "../../../shared/spec/resolve.ts";
import { UNKNOWN } from "../../../shared/spec/unknown.ts";
import { awsError, declare, fakeAws, read, settled } from "./fakes.ts";

const sized = { kind: "AutoScalingGroup", minSize: 1, maxSize: 3 };
const latest = { ...sized, launchTemplate: { name: "web", version: "$Latest" } };
const mixed = {
  ...sized,
  mixedInstancesPolicy: {
    launchTemplate: {
      launchTemplateSpecification: { launchTemplateId: "lt-1" },
      overrides: [
        { instanceType: "m5.large", launchTemplateSpecification: { launchTemplateName: "lt-2", version: "$Latest" } },
        { instanceType: "m7g.large", launchTemplateSpecification: { launchTemplateId: "lt-3", version: "4" } },
      ],
    },
  },
};
const replies = {
  DescribeLaunchTemplateVersions: ({ Versions }) => ({
    LaunchTemplateVersions: [{ VersionNumber: { $Latest: 7, $Default: 2 }[Versions[0]] }],
  }),
};
const place = { accountId: "123456789012", region: "eu-west-1" };

test("Validate resolves each version that has no number, by id or by name, and watches none", async () => {
  const { spec } = read({ it: mixed }, { redeployOn: { parameterChange: true } });
  const aws = fakeAws(replies);
  expect(await resolveExternals(externalsOf(spec), { ...place, in: () => aws })).toEqual({
    values: { "launchTemplate lt-1 ($Default)": "2", "launchTemplate named lt-2 ($Latest)": "7" },
    problems: [],
  });
  expect(aws.sent("DescribeLaunchTemplateVersions")).toEqual([
    { LaunchTemplateId: "lt-1", Versions: ["$Default"] },
    { LaunchTemplateName: "lt-2", Versions: ["$Latest"] },
  ]);
  expect(topicsOf(spec, externalsOf(spec), place)).toEqual([]);
});

test("a template that does not exist is a problem at its place", async () => {
  const aws = fakeAws({ DescribeLaunchTemplateVersions: () => Promise.reject(awsError("NotFound")) });
  const { problems } = await resolveExternals(externalsOf(read({ it: latest }).spec), { ...place, in: () => aws });
  expect(problems).toEqual([
    {
      path: ["resources", "it", "launchTemplate"],
      message: "cannot use the launch template named web ($Latest): NotFound",
    },
  ]);
});

test("the group gets the number that Validate found, and its instances must reach it", async () => {
  const { args, built } = await declare(groupResources, latest, { replies, resolved: () => "5" });
  expect((await args()).launchTemplate).toEqual({ name: "web", version: "5" });
  expect(await settled(built.check)).toMatchObject({ templates: [{ name: "web", version: "5" }] });
});

test("a release that resolved no version, as an older one or one with a reference, still gets numbers", async () => {
  const { args } = await declare(groupResources, mixed, { replies, resolved: () => undefined });
  const { launchTemplateSpecification, overrides } = (await args()).mixedInstancesPolicy.launchTemplate;
  expect(launchTemplateSpecification.version).toBe("2");
  expect(overrides.map((override) => override.launchTemplateSpecification.version)).toEqual(["7", "4"]);
});

test("a preview does not look up a template that is not made yet", async () => {
  const unmade = (spec, scope) => groupResources({ ...spec, launchTemplate: { id: UNKNOWN } }, scope);
  const { built } = await declare(unmade, latest, { resolved: () => undefined });
  expect(built.attributes.launchTemplateVersion).toBe(UNKNOWN);
});

test.each([
  [{}, "$Latest", false, "$Latest"],
  [{ instanceRefresh: { triggers: ["tags"] } }, "$Latest", false, "$Latest"],
  [{}, "6", false, "7"],
  [{ instanceRefresh: { triggers: ["tags"] } }, "6", true, "7"],
])("with %j, a group on version %s is pinned, and only a new number replaces instances", async (...row) => {
  const [change, version, providerRefreshes, verified] = row;
  const priors = { "": { id: "it-generated", inputs: { launchTemplate: { name: "web", version } } } };
  const { args, built } = await declare(groupResources, { ...latest, ...change }, { priors, resolved: () => "7" });
  expect((await args()).launchTemplate.version).toBe("7");
  expect(Boolean((await args()).instanceRefresh)).toBe(providerRefreshes);
  expect(await settled(built.check)).toMatchObject({ templates: [{ version: verified }] });
});
