import { AssumeRoleCommand, STSClient } from "@aws-sdk/client-sts";
import { memoize } from "es-toolkit";
import { type Aws, connect } from "../../shared/aws/clients.ts";
import { HOME } from "../environment.ts";
import { type Call, type Place, type Reply, readXml, succeeded } from "./exchange.ts";
import type { Running } from "./invocations.ts";

/** Whom an access key stands for. */
export interface Caller {
  account: string;
  role?: string;
  /** For a function's credentials, and those that it gets by assuming a role: what its sandbox is doing now. */
  running?: () => Running | undefined;
  /** For the gateway's own calls: where they enter. */
  entry?: "moto" | "services";
}

export function placeOf(arn: string): Place {
  const [, , , region = "", account = ""] = arn.split(":");
  return { account, region };
}

export class Callers {
  readonly #byKey = new Map<string, Caller>();
  readonly #clients = memoize((name: string): Aws => {
    const [accessKeyId = "", region] = name.split("@");
    return connect({ region, maxAttempts: 1, credentials: { accessKeyId, secretAccessKey: "local" } });
  });

  identify(accessKey: string, { headers }: Call["request"]): Caller {
    // The state machine's executor names its role in the token.
    const token = String(headers["x-amz-security-token"]);
    if (token.startsWith("arn:")) return { account: placeOf(token).account, role: token };
    return this.#byKey.get(accessKey) ?? { account: HOME.account };
  }

  /** Remembers the key that an AssumeRole call hands out. */
  learn(caller: Caller, { service, action, params }: Call, reply: Reply): void {
    if (service !== "sts" || action !== "AssumeRole" || !succeeded(reply)) return;
    const role = String(params.RoleArn);
    const { AccessKeyId } = readXml<{ Credentials: { AccessKeyId: string } }>(reply).Credentials;
    this.#byKey.set(AccessKeyId, { account: placeOf(role).account, role, running: caller.running });
  }

  /** Clients for the gateway's own calls. */
  connect(entry: "moto" | "services", { account, region }: Place): Aws {
    this.#byKey.set(`${entry}-${account}`, { account, entry });
    return this.#clients(`${entry}-${account}@${region}`);
  }

  /** Credentials for one sandbox, as environment variables. */
  async issue(role: string, session: string, running: Caller["running"]): Promise<Record<string, string>> {
    const sts = this.connect("moto", HOME).client(STSClient);
    const { Credentials } = await sts.send(new AssumeRoleCommand({ RoleArn: role, RoleSessionName: session }));
    const { AccessKeyId = "", SecretAccessKey = "", SessionToken = "" } = Credentials ?? {};
    this.#byKey.set(AccessKeyId, { account: placeOf(role).account, role, running });
    return { AWS_ACCESS_KEY_ID: AccessKeyId, AWS_SECRET_ACCESS_KEY: SecretAccessKey, AWS_SESSION_TOKEN: SessionToken };
  }
}
