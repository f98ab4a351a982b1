import { DEFAULT_VPC_ACTIONS } from "../common/default-vpc.ts";
import type { KindPermissions } from "../permissions.ts";

export const securityGroupPermissions: KindPermissions = {
  deploy: [
    ...DEFAULT_VPC_ACTIONS,
    "ec2:AuthorizeSecurityGroupEgress",
    "ec2:AuthorizeSecurityGroupIngress",
    "ec2:CreateSecurityGroup",
    "ec2:CreateTags",
    "ec2:DeleteSecurityGroup",
    "ec2:DeleteTags",
    // Before it deletes a group, the provider looks for interfaces that AWS services have left in it.
    "ec2:DescribeNetworkInterfaces",
    "ec2:DescribeSecurityGroupRules",
    "ec2:DescribeSecurityGroups",
    "ec2:ModifySecurityGroupRules",
    "ec2:RevokeSecurityGroupEgress",
    "ec2:RevokeSecurityGroupIngress",
  ],
  read: [],
};
