import { DEFAULT_VPC_ACTIONS } from "../common/default-vpc.ts";
import type { KindPermissions } from "../permissions.ts";

/** Before it deletes a security group or a subnet, the provider removes interfaces that AWS services have left there. */
export const LEFTOVER_INTERFACE_ACTIONS = [
  "ec2:DeleteNetworkInterface",
  "ec2:DescribeNetworkInterfaces",
  "ec2:DetachNetworkInterface",
] as const;

export const securityGroupPermissions: KindPermissions = {
  deploy: [
    ...DEFAULT_VPC_ACTIONS,
    ...LEFTOVER_INTERFACE_ACTIONS,
    "ec2:AuthorizeSecurityGroupEgress",
    "ec2:AuthorizeSecurityGroupIngress",
    "ec2:CreateSecurityGroup",
    "ec2:CreateTags",
    "ec2:DeleteSecurityGroup",
    "ec2:DeleteTags",
    "ec2:ModifySecurityGroupRules",
    "ec2:RevokeSecurityGroupEgress",
    "ec2:RevokeSecurityGroupIngress",
  ],
  read: ["ec2:DescribeSecurityGroupRules", "ec2:DescribeSecurityGroups"],
};
