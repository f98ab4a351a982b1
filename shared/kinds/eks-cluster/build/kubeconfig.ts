/** The plugin's own kubeconfig assumes Landfall's deploy role, which no user can. This one runs as whoever uses it. */
export function kubeconfigFor(cluster: {
  name: string;
  arn: string;
  endpoint: string;
  certificate: string;
  region: string;
}): string {
  const { name, arn, endpoint, certificate, region } = cluster;
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "aws",
    args: ["eks", "get-token", "--cluster-name", name, "--region", region, "--output", "json"],
  };
  return JSON.stringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": arn,
    clusters: [{ name: arn, cluster: { server: endpoint, "certificate-authority-data": certificate } }],
    contexts: [{ name: arn, context: { cluster: arn, user: arn } }],
    users: [{ name: arn, user: { exec } }],
  });
}
