import { AssumeRoleCommand, STSClient } from "@aws-sdk/client-sts";
import { LandfallError } from "../errors.ts";
import { type Settings, type Target, targetOf } from "../settings.ts";
import { type Aws, connect } from "./clients.ts";

const connections = new Map<string, Aws>();

export function requireTarget(settings: Settings, stack: string): Target {
  const target = targetOf(settings, stack);
  if (target) return target;
  const prefixes = settings.targets.map(({ prefix }) => `specs/${prefix}`).join(", ");
  throw new LandfallError("NoTarget", `No target covers the stack ${stack}; put its spec under one of: ${prefixes}`);
}

/** Clients that act as a target's role. They are kept between invocations, and renew their own credentials. */
export function assume(own: Aws, roleArn: string, region: string): Aws {
  const key = `${roleArn} ${region}`;
  const known = connections.get(key);
  if (known) return known;
  const connection = connect({
    region,
    credentials: async () => {
      const request = new AssumeRoleCommand({ RoleArn: roleArn, RoleSessionName: "landfall" });
      const { Credentials: granted } = await own.client(STSClient).send(request);
      return {
        accessKeyId: granted?.AccessKeyId ?? "",
        secretAccessKey: granted?.SecretAccessKey ?? "",
        sessionToken: granted?.SessionToken,
        expiration: granted?.Expiration,
      };
    },
  });
  connections.set(key, connection);
  return connection;
}
