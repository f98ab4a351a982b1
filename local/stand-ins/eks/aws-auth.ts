import type { Cluster } from "@pulumi/aws/eks/cluster.js";
import type { ClusterArgs } from "@pulumi/eks";
import * as pulumi from "@pulumi/pulumi";
import { stringify } from "yaml";

const NODE = { username: "system:node:{{EC2PrivateDNSName}}", groups: ["system:bootstrappers", "system:nodes"] };

/** Of the real plugin's kubeconfig this has only the token command, which is all that the Kubernetes stand-in reads. */
function providerFor(
  name: string,
  args: ClusterArgs,
  cluster: Cluster,
  parent: pulumi.Resource,
): pulumi.ProviderResource {
  const roleArn = pulumi.output(args.providerCredentialOpts).apply((options) => options?.roleArn);
  const command = ["--region", cluster.region, "eks", "get-token", "--cluster-name", cluster.name, "--role", roleArn];
  const inputs = {
    kubeconfig: pulumi.jsonStringify({ users: [{ name: "aws", user: { exec: { command: "aws", args: command } } }] }),
    enableConfigMapMutable: pulumi.output(args.enableConfigMapMutable).apply(JSON.stringify),
  };
  return new (class extends pulumi.ProviderResource {})("kubernetes", `${name}-eks-k8s`, inputs, { parent });
}

/** The ConfigMap that admits roles and users. As in the real plugin, each ARN goes into it as it is given. */
export function awsAuth(name: string, args: ClusterArgs, cluster: Cluster, parent: pulumi.Resource): pulumi.Resource {
  const nodes = pulumi.output(args.instanceRoles ?? []).apply((roles) => pulumi.all(roles.map(({ arn }) => arn)));
  const data = pulumi
    .output({ nodes, roles: args.roleMappings ?? [], users: args.userMappings })
    .apply(({ nodes, roles, users }) => ({
      mapRoles: stringify(
        [
          ...roles.map(({ roleArn, ...rest }) => ({ rolearn: roleArn, ...rest })),
          ...nodes.map((rolearn) => ({ rolearn, ...NODE })),
        ],
        { aliasDuplicateObjects: false },
      ),
      mapUsers: users && stringify(users.map(({ userArn, ...rest }) => ({ userarn: userArn, ...rest }))),
    }));
  const inputs = { metadata: { name: "aws-auth", namespace: "kube-system" }, data };
  const options = { parent, provider: providerFor(name, args, cluster, parent) };
  return new (class extends pulumi.CustomResource {})(
    "kubernetes:core/v1:ConfigMap",
    `${name}-nodeAccess`,
    inputs,
    options,
  );
}
