import type { KindPermissions } from "../permissions.ts";

export const ECS_TAG_ACTIONS = ["ecs:ListTagsForResource", "ecs:TagResource", "ecs:UntagResource"] as const;

export const ecsClusterPermissions: KindPermissions = {
  deploy: [
    ...ECS_TAG_ACTIONS,
    "ecs:CreateCapacityProvider",
    "ecs:CreateCluster",
    "ecs:DeleteCapacityProvider",
    "ecs:DeleteCluster",
    "ecs:DescribeServices",
    "ecs:ListServices",
    "ecs:PutClusterCapacityProviders",
    "ecs:UpdateCapacityProvider",
    "ecs:UpdateCluster",
    // ECS does these in the caller's name: it tags a provider's group, and makes its own role on first use.
    "autoscaling:CreateOrUpdateTags",
    "iam:CreateServiceLinkedRole",
  ],
  read: ["ecs:DescribeCapacityProviders", "ecs:DescribeClusters"],
};
