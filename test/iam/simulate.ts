import { runSimulation, runUnsafeSimulation, type Simulation } from "@cloud-copilot/iam-simulate";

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

function simulation(principal: Principal, { action, resource, context }: Request): Simulation {
  return {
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
  };
}

/** By the principal's own policies. It takes any resource name, where the full simulation insists on the action's. */
export function decide(principal: Principal, request: Request) {
  return runUnsafeSimulation(simulation(principal, request), {});
}

/** `resourcePolicy` is the bucket's, key's or bus's policy, or the trust policy of a role that is to be assumed. */
export async function decideWith(resourcePolicy: object, principal: Principal, request: Request) {
  const result = await runSimulation({ ...simulation(principal, request), resourcePolicy }, {});
  if (result.resultType === "error") throw new Error(`${JSON.stringify(request)}: ${JSON.stringify(result.errors)}`);
  return result.overallResult;
}
