import { delimiter, join } from "node:path";
import { OWNER } from "./processes.ts";
import { toolPath } from "./tools.ts";

/** Where Landfall is installed, and where the user's own credentials lead. */
export const HOME = { account: "123456789012", region: "us-east-1" };

/** A second account, to which the stacks under `staging/` go. */
export const STAGING = {
  account: "222222222222",
  adminRoleArn: "arn:aws:iam::222222222222:role/OrganizationAccountAccessRole",
};

/** What tells one local cloud from another. */
export interface Site {
  /** Marks its processes. */
  id: string;
  dir: string;
  /** Not in `dir`, because the paths of Unix sockets must be short. */
  tmp: string;
  endpoint: string;
  /** A folder of real Pulumi plugins. */
  plugins?: string | undefined;
}

/** Sends an AWS SDK or command line to the local cloud. */
export function awsVariables(endpoint: string): Record<string, string> {
  return {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: "local",
    AWS_SECRET_ACCESS_KEY: "local",
    // Replaces a real token that the user's shell may hold.
    AWS_SESSION_TOKEN: "local",
    AWS_REGION: HOME.region,
    AWS_DEFAULT_REGION: HOME.region,
    AWS_EC2_METADATA_DISABLED: "true",
    AWS_CONFIG_FILE: "/dev/null",
    AWS_SHARED_CREDENTIALS_FILE: "/dev/null",
  };
}

/** The whole environment of a process in the cloud. Nothing is inherited, so nothing of the user's leads to real AWS. */
export function sealedEnvironment({ id, dir, tmp, endpoint, plugins }: Site): Record<string, string> {
  return {
    ...awsVariables(endpoint),
    // S3 Control puts the account before the host's name, and so arrives through the proxy.
    AWS_ENDPOINT_URL_S3_CONTROL: endpoint.replace("127.0.0.1", "localhost"),
    HTTP_PROXY: endpoint,
    HTTPS_PROXY: endpoint,
    NO_PROXY: "127.0.0.1",
    PULUMI_SKIP_UPDATE_CHECK: "true",
    PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION: "true",
    CHECKPOINT_DISABLE: "1",
    DOCKER_HOST: `unix://${join(dir, "no-docker")}`,
    PATH: [plugins, join(dir, "plugins"), toolPath("bin"), "/usr/bin", "/bin"].filter(Boolean).join(delimiter),
    HOME: join(dir, "home"),
    // Pulumi does not go by HOME.
    PULUMI_HOME: join(dir, "home/.pulumi"),
    TMPDIR: tmp,
    LANG: "C.UTF-8",
    LANDFALL_TOOLS: toolPath(),
    NODE_COMPILE_CACHE: toolPath("node-compile-cache"),
    [OWNER]: `${id}/`,
  };
}
