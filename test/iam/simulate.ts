import { runUnsafeSimulation } from "@cloud-copilot/iam-simulate";

/** What IAM is asked. */
export interface Request {
  action: string;
  resource: string;
  context?: Record<string, string | string[]>;
}

/** A role with its policy documents. */
export interface Principal {
  arn: string;
  policies: object[];
  boundary?: object;
}

const accountOf = (arn: string) => arn.split(":")[4] ?? "";
const named = (policy: object, index: number) => ({ name: String(index), policy });

/** `resourcePolicy` is the bucket's, key's or bus's policy, or the trust policy of a role that is to be assumed. */
export function decide(principal: Principal, { action, resource, context }: Request, resourcePolicy?: object) {
  return runUnsafeSimulation(
    {
      request: {
        principal: principal.arn,
        action,
        // A bucket's ARN has no account, and its name may.
        resource: { resource, accountId: /\d{12}/.exec(resource)?.[0] ?? accountOf(principal.arn) },
        contextVariables: {
          "aws:PrincipalArn": principal.arn,
          "aws:PrincipalAccount": accountOf(principal.arn),
          "aws:SecureTransport": "true",
          ...context,
        },
      },
      identityPolicies: principal.policies.map(named),
      permissionBoundaryPolicies: principal.boundary && [named(principal.boundary, 0)],
      serviceControlPolicies: [],
      resourceControlPolicies: [],
      resourcePolicy,
    },
    {},
  );
}
