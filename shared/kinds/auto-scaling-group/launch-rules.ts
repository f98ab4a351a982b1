import type { Path, Problem } from "../../spec/kind-schema.ts";
import { isLiteral, reject, repeats, warn } from "../common/problems.ts";
import type { Override } from "./mixed-schema.ts";
import type { GroupSpec } from "./schema.ts";
import { ecsImages, isInline, overridesOf, selectsByAttributes, type TemplateUse, templateUses } from "./templates.ts";

const LAUNCH_FIELDS = ["launchTemplate", "launchConfiguration", "mixedInstancesPolicy"] as const;
const OVERRIDES = ["mixedInstancesPolicy", "launchTemplate", "overrides"];

function existingProblems({ path, id, name, inline }: TemplateUse): Problem[] {
  return [
    ...reject(id && name, path, "Name an existing template by its id or by its name, not both."),
    ...Object.keys(inline).map((field) => ({
      path: [...path, field],
      message: `${field} cannot be set on an existing template. Remove the template's id or name, and Landfall makes one.`,
    })),
  ];
}

function inlineProblems(use: TemplateUse, spec: GroupSpec, isCapacity: boolean): Problem[] {
  const { path, version, inline } = use;
  const profile = inline.iamInstanceProfile;
  return [
    ...reject(
      version,
      [...path, "version"],
      "version is for an existing template, named by its id or name. An inline one is always attached at its current version.",
    ),
    ...reject(
      !inline.imageId && !isCapacity,
      path,
      "An inline template needs imageId, unless the group is an EcsCluster's capacity.",
    ),
    ...reject(
      !inline.imageId && isCapacity && ecsImages(use).length > 1,
      path,
      "No one image runs on both Arm and x86 types. Give the overrides of one kind a template of their own.",
    ),
    ...reject(!inline.instanceType && overridesOf(spec).length === 0, path, "An inline template needs instanceType."),
    ...reject(
      typeof profile === "object" && Boolean(profile.name) === Boolean(profile.arn),
      [...path, "iamInstanceProfile"],
      "An instance profile needs exactly one of name and arn.",
    ),
    ...warn(
      /^(IyEv|I2Nsb3VkLWNvbmZpZ)[A-Za-z\d+/=\s]*$/.test(inline.userData ?? ""),
      [...path, "userData"],
      "This looks like base64, but userData is plain text: Landfall encodes it.",
    ),
  ];
}

function requirementProblems({ instanceRequirements: needs }: Override, path: Path): Problem[] {
  if (!needs) return [];
  const ranges = Object.entries(needs) as [string, { min?: number; max?: number }][];
  return [
    ...ranges.flatMap(([field, { min = 0, max = Number.POSITIVE_INFINITY }]) =>
      reject(min > max, [...path, field, "max"], `max cannot be below min, which is ${min}.`),
    ),
    ...reject(
      needs.allowedInstanceTypes && needs.excludedInstanceTypes,
      [...path, "excludedInstanceTypes"],
      "Give allowedInstanceTypes or excludedInstanceTypes, not both.",
    ),
    ...reject(
      needs.spotMaxPricePercentageOverLowestPrice && needs.maxSpotPriceAsPercentageOfOptimalOnDemandPrice,
      [...path, "spotMaxPricePercentageOverLowestPrice"],
      "Give this or maxSpotPriceAsPercentageOfOptimalOnDemandPrice, not both.",
    ),
  ];
}

function overrideProblems(spec: GroupSpec): Problem[] {
  const overrides = overridesOf(spec);
  const isWeighted = overrides.some((override) => override.weightedCapacity !== undefined);
  const types = overrides.map((override) => override.instanceType ?? Number.NaN);
  return [
    ...overrides.flatMap((override, index) => {
      const path = [...OVERRIDES, index];
      return [
        ...reject(
          Boolean(override.instanceType) === Boolean(override.instanceRequirements),
          path,
          "An override needs exactly one of instanceType and instanceRequirements.",
        ),
        ...reject(
          isWeighted && override.weightedCapacity === undefined,
          path,
          "When one override has a weightedCapacity, all need one.",
        ),
        ...requirementProblems(override, [...path, "instanceRequirements"]),
      ];
    }),
    ...repeats(types).map((index) => ({
      path: [...OVERRIDES, index, "instanceType"],
      message: `Another override already has ${types[index]}.`,
    })),
    ...reject(
      selectsByAttributes(spec) &&
        overrides.some((override) => !override.instanceRequirements && override.instanceType),
      OVERRIDES,
      "Overrides cannot mix instanceType and instanceRequirements.",
    ),
  ];
}

function distributionProblems(spec: GroupSpec): Problem[] {
  const path = ["mixedInstancesPolicy", "instancesDistribution"];
  const {
    spotInstancePools,
    spotAllocationStrategy: spot,
    onDemandAllocationStrategy: onDemand,
  } = spec.mixedInstancesPolicy?.instancesDistribution ?? {};
  const ordered = "needs an order of instance types, which instanceRequirements does not give.";
  return [
    ...reject(
      spotInstancePools && isLiteral(spot) && spot !== "lowest-price",
      [...path, "spotInstancePools"],
      "spotInstancePools is only for the lowest-price strategy.",
    ),
    ...reject(
      selectsByAttributes(spec) && onDemand === "prioritized",
      [...path, "onDemandAllocationStrategy"],
      `${onDemand} ${ordered}`,
    ),
    ...reject(
      selectsByAttributes(spec) && spot === "capacity-optimized-prioritized",
      [...path, "spotAllocationStrategy"],
      `${spot} ${ordered}`,
    ),
  ];
}

/** What is wrong with what a group launches. */
export function launchProblems(spec: GroupSpec, isCapacity: boolean): Problem[] {
  const given = LAUNCH_FIELDS.filter((field) => spec[field] !== undefined);
  const { desiredCapacityType: unit } = spec;
  return [
    ...reject(
      given.length !== 1,
      given.slice(1, 2),
      "A group needs exactly one of launchTemplate, launchConfiguration and mixedInstancesPolicy.",
    ),
    ...templateUses(spec).flatMap((use) =>
      isInline(use) ? inlineProblems(use, spec, isCapacity) : existingProblems(use),
    ),
    ...overrideProblems(spec),
    ...distributionProblems(spec),
    ...reject(
      isLiteral(unit) && unit !== "units" && !selectsByAttributes(spec),
      ["desiredCapacityType"],
      `Capacity can be counted in ${unit} only when the overrides of a mixedInstancesPolicy have instanceRequirements.`,
    ),
  ];
}
