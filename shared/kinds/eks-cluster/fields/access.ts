import type { eks } from "@pulumi/aws/types/input.js";
import type {
  AccessEntryArgs,
  AccessPolicyAssociationArgs,
  RoleMappingArgs,
  UserMappingArgs,
} from "@pulumi/eks/types/input.js";
import * as z from "zod";
import { objectFor } from "../../common/args.ts";
import { tags } from "../../common/tags.ts";
import { roleArn } from "./values.ts";

const principalArn = z
  .string()
  .regex(
    /^arn:aws[a-z-]*:iam::\d{12}:(root|(role|user)\/\S+)$/,
    "Give the ARN of an IAM role or user, not of a session.",
  );

const accessPolicy = objectFor<AccessPolicyAssociationArgs>()({
  policyArn: z
    .string()
    .regex(
      /^arn:aws[a-z-]*:eks::aws:cluster-access-policy\/\w+$/,
      "Give an EKS access policy, such as arn:aws:eks::aws:cluster-access-policy/AmazonEKSViewPolicy.",
    )
    .describe("The access policy."),
  accessScope: objectFor<eks.AccessPolicyAssociationAccessScope>()({
    type: z.enum(["cluster", "namespace"]).describe("Whether it applies everywhere or in some namespaces."),
    namespaces: z.array(z.string()).optional().describe("Those namespaces."),
  }).describe("Where the policy applies."),
});

export const accessEntry = objectFor<AccessEntryArgs>()({
  principalArn: principalArn.describe("The role or user that is admitted."),
  type: z
    .enum(["STANDARD", "EC2_LINUX", "EC2_WINDOWS", "FARGATE_LINUX", "EC2"])
    .optional()
    .describe("STANDARD, the default, for people and programs; the others for nodes."),
  username: z.string().optional().describe("Its name inside Kubernetes."),
  kubernetesGroups: z.array(z.string()).optional().describe("The Kubernetes groups that it joins."),
  accessPolicies: z.record(z.string(), accessPolicy).optional().describe("What it may do, under keys of your choice."),
  tags: tags.describe("Tags for the access entry."),
});

const identity = {
  username: z.string().describe("Its name inside Kubernetes."),
  groups: z.array(z.string()).describe("The Kubernetes groups that it joins."),
};

export const roleMapping = objectFor<RoleMappingArgs>()({ roleArn: roleArn.describe("The role."), ...identity });
export const userMapping = objectFor<UserMappingArgs>()({ userArn: principalArn.describe("The user."), ...identity });

export type AccessEntry = z.output<typeof accessEntry>;
