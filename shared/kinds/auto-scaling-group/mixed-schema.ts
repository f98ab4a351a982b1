import type { autoscaling } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { templateSpecification } from "./template-schema.ts";

const whole = z.int().min(0);
const names = z.array(z.string().min(1)).optional();
const presence = z.enum(["included", "excluded", "required"]).optional();
const percentage = z.int().min(1).optional();

function rangeOf(bound: z.ZodNumber): z.ZodObject<Record<"min" | "max", z.ZodOptional<z.ZodNumber>>, z.core.$strict> {
  return z.strictObject({ min: bound.optional().describe("The least."), max: bound.optional().describe("The most.") });
}
const wholeRange = rangeOf(whole);
const range = rangeOf(z.number().positive());

const instanceRequirements =
  objectFor<autoscaling.GroupMixedInstancesPolicyLaunchTemplateOverrideInstanceRequirements>()({
    vcpuCount: wholeRange.required({ min: true }).describe("The number of vCPUs."),
    memoryMib: wholeRange.required({ min: true }).describe("Memory in MiB."),
    memoryGibPerVcpu: range.optional().describe("Memory for each vCPU, in GiB."),
    cpuManufacturers: z
      .array(z.enum(["intel", "amd", "amazon-web-services", "apple"]))
      .optional()
      .describe("Who may have made the processor."),
    instanceGenerations: z
      .array(z.enum(["current", "previous"]))
      .optional()
      .describe("The generations to choose from."),
    allowedInstanceTypes: names.describe("Choose only among these. `*` is a wildcard."),
    excludedInstanceTypes: names.describe("Never choose these. `*` is a wildcard."),
    bareMetal: presence.describe("Bare metal types; excluded if left out."),
    burstablePerformance: presence.describe("Burstable types; excluded if left out."),
    requireHibernateSupport: z.boolean().optional().describe("Only types that can hibernate."),
    localStorage: presence.describe("Types with instance store volumes; included if left out."),
    localStorageTypes: z
      .array(z.enum(["hdd", "ssd"]))
      .optional()
      .describe("The kinds of instance store."),
    totalLocalStorageGb: range.optional().describe("Instance store in GB."),
    baselineEbsBandwidthMbps: wholeRange.optional().describe("Sustained bandwidth to EBS, in Mbit/s."),
    networkBandwidthGbps: range.optional().describe("Network bandwidth in Gbit/s."),
    networkInterfaceCount: wholeRange.optional().describe("The number of network interfaces."),
    acceleratorCount: wholeRange.optional().describe("The number of accelerators. A `max` of 0 rules them out."),
    acceleratorManufacturers: names.describe("Who may have made them, such as `nvidia`."),
    acceleratorNames: names.describe("Their models, such as `t4`."),
    acceleratorTypes: names.describe("Their kinds, such as `gpu`."),
    acceleratorTotalMemoryMib: wholeRange.optional().describe("Their memory together, in MiB."),
    onDemandMaxPricePercentageOverLowestPrice: percentage.describe(
      "Skip On-Demand types that cost this many percent more than the cheapest.",
    ),
    spotMaxPricePercentageOverLowestPrice: percentage.describe(
      "Skip Spot types that cost this many percent more than the cheapest.",
    ),
    maxSpotPriceAsPercentageOfOptimalOnDemandPrice: percentage.describe(
      "Skip Spot types that cost more than this share of the cheapest On-Demand price.",
    ),
  });

const override = objectFor<autoscaling.GroupMixedInstancesPolicyLaunchTemplateOverride, never, "weightedCapacity">()({
  instanceType: z.string().min(1).optional().describe("An instance type that the group may use."),
  instanceRequirements: instanceRequirements
    .optional()
    .describe("What an instance must have, in place of a type. AWS picks the types."),
  weightedCapacity: z
    .int()
    .min(1)
    .max(999)
    .optional()
    .describe("How much of the group's capacity one such instance counts for."),
  launchTemplateSpecification: templateSpecification
    .optional()
    .describe("Another template for these instances, such as one with an Arm image."),
});

const instancesDistribution = objectFor<autoscaling.GroupMixedInstancesPolicyInstancesDistribution>()({
  onDemandBaseCapacity: whole.optional().describe("Capacity that is always On-Demand; 0 if left out."),
  onDemandPercentageAboveBaseCapacity: whole
    .max(100)
    .optional()
    .describe("The On-Demand share of the rest, with Spot for what remains; 100 if left out."),
  onDemandAllocationStrategy: z
    .enum(["prioritized", "lowest-price"])
    .optional()
    .describe(
      "How On-Demand types are picked. Left out, it is the order of the overrides, or price with `instanceRequirements`.",
    ),
  spotAllocationStrategy: z
    .enum(["price-capacity-optimized", "capacity-optimized", "capacity-optimized-prioritized", "lowest-price"])
    .optional()
    .describe(
      "How Spot pools are picked. Left out, it is `price-capacity-optimized`, or `lowest-price` with `spotInstancePools`.",
    ),
  spotInstancePools: whole.max(20).optional().describe("How many of the cheapest pools `lowest-price` spreads over."),
  spotMaxPrice: z
    .string()
    .regex(/^(\d+(\.\d+)?)?$/, "must be a price in dollars, such as 0.05")
    .optional()
    .describe("The most to pay for a unit of Spot capacity for an hour; the On-Demand price if left out."),
});

export const mixedInstancesPolicy = objectFor<autoscaling.GroupMixedInstancesPolicy, never, "launchTemplate">()({
  launchTemplate: objectFor<autoscaling.GroupMixedInstancesPolicyLaunchTemplate, never, "overrides">()({
    launchTemplateSpecification: templateSpecification.describe("An existing template, or the fields of one to make."),
    overrides: z.array(override).max(40).optional().describe("The instance types to choose from."),
  }).describe("What to launch."),
  instancesDistribution: instancesDistribution.optional().describe("How capacity is split between On-Demand and Spot."),
});

export type Override = z.infer<typeof override>;
