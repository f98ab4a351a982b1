/**
 * The plugins that this kind needs at run time. The lock file cannot give this list: the EKS plugin asks for the
 * Kubernetes and AWS versions that it was built with.
 */
export const EKS_PLUGINS = [
  { name: "eks", version: "4.3.0" },
  { name: "kubernetes", version: "4.19.0" },
  { name: "aws", version: "7.25.0" },
] as const;
