import type { Statement } from "../../functions/common/access.ts";

/** IAM's limit for one managed policy, in characters. */
export const MANAGED_POLICY_LIMIT = 6144;

export function documentOf(statements: Statement[]): string {
  return JSON.stringify({ Version: "2012-10-17", Statement: statements });
}

export function deny(
  Action: readonly string[],
  Resource: readonly string[],
  Condition?: Statement["Condition"],
): Statement {
  return { Effect: "Deny", Action, Resource, ...(Condition && { Condition }) };
}

export function trustService(service: string): Statement {
  return { Effect: "Allow", Principal: { Service: service }, Action: ["sts:AssumeRole"] };
}

/** Names roles in a condition, not as principals: they need not exist yet, and may be made again. */
export function fromRoles(roleArns: string[]): Required<Pick<Statement, "Principal" | "Condition">> {
  const roots = new Set(roleArns.map((arn) => arn.replace(/:role\/.*/, ":root")));
  return { Principal: { AWS: [...roots] }, Condition: { ArnEquals: { "aws:PrincipalArn": roleArns } } };
}

/** Spreads statements over as few managed policies as hold them in order. */
export function pack(statements: Statement[]): Statement[][] {
  const policies: Statement[][] = [];
  for (const statement of statements) {
    const last = policies.at(-1);
    if (last && documentOf([...last, statement]).length <= MANAGED_POLICY_LIMIT) last.push(statement);
    else policies.push([statement]);
  }
  return policies;
}
