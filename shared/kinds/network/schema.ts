import type { VpcArgs } from "@pulumi/aws/ec2/vpc.js";
import * as z from "zod";
import type { KindSchema } from "../../spec/kind-schema.ts";
import { tagProblems } from "../../spec/tags.ts";
import { objectFor } from "../common/args.ts";
import { parseCidr } from "../common/cidr.ts";
import { tags } from "../common/tags.ts";
import { MOST_ZONES } from "./layout.ts";

const cidrBlock = z
  .string()
  .refine((text) => {
    const block = parseCidr(text);
    return block?.family === "ipv4" && block.prefix >= 16 && block.prefix <= 24;
  }, "must be an IPv4 block from /16 to /24, such as 10.0.0.0/16")
  .refine((text) => !parseCidr(text)?.hasHostBits, "must be the block's first address, such as 10.1.0.0/16");

const fields = objectFor<Pick<VpcArgs, "cidrBlock" | "tags">, never, "numberOfAvailabilityZones" | "natGateways">()({
  cidrBlock: cidrBlock
    .default("10.0.0.0/16")
    .describe("The VPC's addresses. Each subnet gets a sixteenth of them. A change replaces the whole network."),
  numberOfAvailabilityZones: z
    .int()
    .min(1)
    .max(MOST_ZONES)
    .default(2)
    .describe("How many zones get a public and a private subnet. Adding one leaves the existing subnets as they are."),
  natGateways: z
    .enum(["None", "Single", "OnePerAz"])
    .default("Single")
    .describe(
      "How private subnets reach the internet: not at all, through one NAT gateway, or through one in each zone, which outlasts the loss of a zone. AWS charges by the hour for each.",
    ),
  tags: tags.describe(
    "Tags for every part of the network. Each part's `Name` is this `Name`, or the stack's and the resource's, plus its role.",
  ),
});

export type NetworkSpec = z.infer<typeof fields>;

export const networkSchema: KindSchema<NetworkSpec> = {
  description:
    "A VPC with a public and a private subnet in each of its zones, and the gateways and routes that they need.",
  fields,
  attributes: {
    vpcId: { type: "string", description: "The VPC's id." },
    cidrBlock: { type: "string", description: "The VPC's addresses." },
    publicSubnetIds: {
      type: "list",
      description: "Subnets with a route to the internet, where instances get a public address.",
    },
    privateSubnetIds: { type: "list", description: "Subnets that the internet cannot reach." },
  },
  // Every part gets a Name, which takes one of the 50 places.
  rules: (spec, siblings) => tagProblems({ Name: "", ...spec.tags }, siblings),
};
