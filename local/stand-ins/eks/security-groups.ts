import { SecurityGroup } from "@pulumi/aws/ec2/securityGroup.js";
import { SecurityGroupRule, type SecurityGroupRuleArgs } from "@pulumi/aws/ec2/securityGroupRule.js";
import type { ClusterArgs } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";

const EVERYTHING = { protocol: "-1", fromPort: 0, toPort: 0 };
const OUTBOUND = { ...EVERYTHING, type: "egress", cidrBlocks: ["0.0.0.0/0"] };
const HTTPS = { type: "ingress", protocol: "tcp", fromPort: 443, toPort: 443 };

/** Tags as the plugin merges them: the cluster's `tags` win. */
export function mergedTags(name: string, ...layers: ClusterArgs["tags"][]): pulumi.Output<Record<string, string>> {
  return pulumi.all(layers).apply((all): Record<string, string> => Object.assign({ Name: name }, ...all));
}

function securityGroup(
  name: string,
  args: ClusterArgs,
  tags: ClusterArgs["tags"][],
  parent: pulumi.Resource,
): pulumi.Output<string> {
  const inputs = { vpcId: args.vpcId, revokeRulesOnDelete: true, tags: mergedTags(name, ...tags, args.tags) };
  return new SecurityGroup(name, inputs, { parent }).id;
}

export function controlPlaneGroup(name: string, args: ClusterArgs, parent: pulumi.Resource): pulumi.Output<string> {
  const securityGroupId = securityGroup(
    `${name}-eksClusterSecurityGroup`,
    args,
    [args.clusterSecurityGroupTags],
    parent,
  );
  new SecurityGroupRule(`${name}-eksClusterInternetEgressRule`, { ...OUTBOUND, securityGroupId }, { parent });
  return securityGroupId;
}

export function nodeGroupSecurity(
  name: string,
  args: ClusterArgs,
  cluster: { name: pulumi.Output<string>; securityGroupId: pulumi.Output<string> },
  parent: pulumi.Resource,
): { nodeSecurityGroupId: pulumi.Output<string>; clusterIngressRuleId: pulumi.Output<string> } {
  const owned = cluster.name.apply((clusterName) => ({ [`kubernetes.io/cluster/${clusterName}`]: "owned" }));
  const nodes = securityGroup(`${name}-nodeSecurityGroup`, args, [owned, args.nodeSecurityGroupTags], parent);
  const rule = (part: string, inputs: SecurityGroupRuleArgs): SecurityGroupRule =>
    new SecurityGroupRule(`${name}-${part}`, inputs, { parent });
  const fromControlPlane = { ...HTTPS, securityGroupId: nodes, sourceSecurityGroupId: cluster.securityGroupId };
  rule("eksNodeIngressRule", { ...EVERYTHING, type: "ingress", securityGroupId: nodes, self: true });
  rule("eksNodeClusterIngressRule", { ...fromControlPlane, fromPort: 1025, toPort: 65535 });
  rule("eksExtApiServerClusterIngressRule", fromControlPlane);
  rule("eksNodeInternetEgressRule", { ...OUTBOUND, securityGroupId: nodes });
  const ingress = rule("eksClusterIngressRule", {
    ...HTTPS,
    securityGroupId: cluster.securityGroupId,
    sourceSecurityGroupId: nodes,
  });
  return { nodeSecurityGroupId: nodes, clusterIngressRuleId: ingress.securityGroupRuleId };
}
