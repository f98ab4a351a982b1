import { CloudFormationClient, paginateDescribeStacks } from "@aws-sdk/client-cloudformation";
import { paginateGetParametersByPath, SSMClient } from "@aws-sdk/client-ssm";
import type { Aws } from "../../shared/aws/clients.ts";
import { isTransient } from "../../shared/aws/errors.ts";
import { messageOf } from "../../shared/errors.ts";
import type { Problem } from "../../shared/spec/kind-schema.ts";
import type { AwsImport, Spec } from "../../shared/spec/spec.ts";
import { anyOf } from "../../shared/spec/wording.ts";
import type { Resolutions } from "../../shared/store/release.ts";

/** Imports from Parameter Store and CloudFormation. Only the values that the spec uses are kept. */

const pathOf = ({ parameters }: { parameters: string }): string => parameters.replace(/\/$/, "");

/** By parameter name or output key. */
async function readAll(source: AwsImport, aws: Aws): Promise<Map<string, unknown>> {
  const found = new Map<string, unknown>();
  if ("cloudFormation" in source) {
    const pages = paginateDescribeStacks(
      { client: aws.client(CloudFormationClient) },
      { StackName: source.cloudFormation },
    );
    for await (const { Stacks = [] } of pages) {
      for (const { OutputKey = "", OutputValue } of Stacks.flatMap(({ Outputs = [] }) => Outputs))
        found.set(OutputKey, OutputValue);
    }
    return found;
  }
  // The filter keeps a SecureString out of the reply, even in its encrypted form.
  const ParameterFilters = [{ Key: "Type", Option: "Equals", Values: ["String", "StringList"] }];
  const query = { Path: pathOf(source), Recursive: true, WithDecryption: false, ParameterFilters };
  for await (const { Parameters = [] } of paginateGetParametersByPath({ client: aws.client(SSMClient) }, query)) {
    for (const { Name = "", Type, Value = "" } of Parameters)
      found.set(Name, Type === "StringList" ? Value.split(",") : Value);
  }
  return found;
}

/** What an attribute can stand for. In a parameter's, the dots are slashes, or else part of the name. */
function namesOf(source: AwsImport, attribute: string): string[] {
  if ("cloudFormation" in source) return [attribute];
  return [...new Set([attribute.replaceAll(".", "/"), attribute])].map((name) => `${pathOf(source)}/${name}`);
}

/** The parameters whose change is a change of the spec. */
export function importedParameters({ awsImports, importReferences }: Spec): string[] {
  return importReferences.flatMap(({ name, attribute }) => {
    const source = Object.hasOwn(awsImports, name) ? awsImports[name] : undefined;
    return source && "parameters" in source ? namesOf(source, attribute) : [];
  });
}

function whyNot(source: AwsImport, names: string[], all: Map<string, unknown>): string {
  if ("cloudFormation" in source) {
    return `the CloudFormation stack ${source.cloudFormation} has no output ${names[0]}; use ${anyOf([...all.keys()])}`;
  }
  if (names.every((name) => all.has(name))) return `it could mean ${anyOf(names)}, and both exist`;
  return `there is no plain parameter ${names[0]}. A SecureString cannot be imported: name it under a container's secrets`;
}

export async function resolveAwsImports(
  { awsImports, importReferences }: Spec,
  aws: Aws,
): Promise<{ values: Resolutions["imports"]; problems: Problem[] }> {
  const values: Resolutions["imports"] = {};
  const problems: Problem[] = [];
  for (const [name, source] of Object.entries(awsImports)) {
    const all = await readAll(source, aws).catch((error: unknown) => {
      if (isTransient(error)) throw error;
      problems.push({ path: ["imports", name], message: `cannot read it: ${messageOf(error)}` });
    });
    if (!all) continue;
    const used: Record<string, unknown> = {};
    for (const { attribute, path } of importReferences.filter((reference) => reference.name === name)) {
      const names = namesOf(source, attribute);
      const [only, other] = names.filter((each) => all.has(each));
      if (only !== undefined && other === undefined) used[attribute] = all.get(only);
      else problems.push({ path, message: whyNot(source, names, all) });
    }
    values[name] = used;
  }
  return { values, problems };
}
