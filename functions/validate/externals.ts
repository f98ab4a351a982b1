import { DescribeTaskDefinitionCommand, ECSClient } from "@aws-sdk/client-ecs";
import { GetParameterCommand, type Parameter, SSMClient } from "@aws-sdk/client-ssm";
import { uniqBy } from "es-toolkit";
import pMap from "p-map";
import { describeAlarms } from "../../shared/aws/alarms.ts";
import type { Aws } from "../../shared/aws/clients.ts";
import { isTransient } from "../../shared/aws/errors.ts";
import { ecrImage, findImage } from "../../shared/aws/images.ts";
import { templateVersionNumber } from "../../shared/aws/launch-templates.ts";
import { messageOf } from "../../shared/errors.ts";
import type { External, Problem } from "../../shared/spec/kind-schema.ts";
import type { Spec } from "../../shared/spec/spec.ts";
import { externalKey, type Resolutions } from "../../shared/store/release.ts";
import { type Place, topics } from "../../shared/store/subscriptions.ts";
import { importedParameters } from "./aws-imports.ts";

/** The target's read role, in any region. */
export interface Reader extends Place {
  in(region: string): Aws;
}

const PARAMETER_ARN = /^arn:[^:]+:ssm:(?<region>[^:]+):(?<accountId>\d*):parameter\/(?<name>.+)$/;

function parameterAddress(id: string, { accountId, region }: Place): Place & { name: string } {
  return (PARAMETER_ARN.exec(id)?.groups as (Place & { name: string }) | undefined) ?? { accountId, region, name: id };
}

async function pinImage(id: string, reader: Reader): Promise<string> {
  const image = ecrImage(id);
  if (!image) return id;
  const { digest, failure } = await findImage(image, reader.in(image.region));
  if (!digest) throw new Error(failure ?? "the repository has no such image");
  return image.digest ? id : `${id}@${digest}`;
}

async function getParameter(id: string, reader: Reader): Promise<Parameter> {
  const ssm = reader.in(parameterAddress(id, reader).region).client(SSMClient);
  return (await ssm.send(new GetParameterCommand({ Name: id, WithDecryption: false }))).Parameter ?? {};
}

const RESOLVERS: Record<External["type"], { noun: string; resolve(id: string, reader: Reader): Promise<string> }> = {
  image: { noun: "image", resolve: pinImage },
  launchTemplate: {
    noun: "launch template",
    resolve: (id, reader) => templateVersionNumber(id, reader.in(reader.region)),
  },
  parameter: {
    noun: "parameter",
    async resolve(id, reader) {
      const { Type, Value = "" } = await getParameter(id, reader);
      if (Type === "SecureString") throw new Error("it is a SecureString, and this value is not kept secret");
      return Value;
    },
  },
  parameterVersion: {
    noun: "parameter",
    resolve: async (id, reader) => String((await getParameter(id, reader)).Version),
  },
  taskDefinition: {
    noun: "task definition",
    async resolve(id, reader) {
      const ecs = reader.in(reader.region).client(ECSClient);
      const { taskDefinition } = await ecs.send(new DescribeTaskDefinitionCommand({ taskDefinition: id }));
      if (taskDefinition?.status !== "ACTIVE") throw new Error("it is not ACTIVE");
      return taskDefinition.taskDefinitionArn ?? id;
    },
  },
};

/** Looks up everything outside the spec that decides what is deployed. */
export async function resolveExternals(
  externals: External[],
  reader: Reader,
): Promise<{ values: Resolutions["externals"]; problems: Problem[] }> {
  const values: Resolutions["externals"] = {};
  const problems: Problem[] = [];
  const resolve = async ({ type, id, path }: External): Promise<void> => {
    try {
      values[externalKey(type, id)] = await RESOLVERS[type].resolve(id, reader);
    } catch (error) {
      if (isTransient(error)) throw error;
      const cause = error instanceof Error && error.message === "UnknownError" ? error.name : messageOf(error);
      problems.push({ path, message: `cannot use the ${RESOLVERS[type].noun} ${id}: ${cause}` });
    }
  };
  await pMap(
    uniqBy(externals, ({ type, id }) => externalKey(type, id)),
    resolve,
    { concurrency: 8 },
  );
  return { values, problems };
}

/** An alarm that does not exist could never fire, and the bake would prove nothing. */
export async function missingAlarms({ rollout }: Spec, reader: Reader): Promise<Problem[]> {
  const found = await describeAlarms(rollout.alarms, reader.in(reader.region));
  return rollout.alarms.flatMap((name, index) =>
    found.has(name) ? [] : [{ path: ["rollout", "alarms", index], message: `there is no alarm named ${name}` }],
  );
}

/** What must wake this stack, and what it must hold on to. */
export function topicsOf(spec: Spec, externals: External[], place: Place): string[] {
  const { imports, redeployOn } = spec;
  const watched = externals.flatMap(({ type, id }) => {
    if (type === "image") {
      const image = redeployOn.imagePush ? ecrImage(id) : undefined;
      return image && !image.digest ? [topics.image(image, image.repository, image.tag ?? "latest")] : [];
    }
    if ((type !== "parameter" && type !== "parameterVersion") || !redeployOn.parameterChange) return [];
    const address = parameterAddress(id, place);
    // A label or version may follow the name.
    return [topics.parameter(address, address.name.replace(/:.*/, ""))];
  });
  if (redeployOn.parameterChange)
    watched.push(...importedParameters(spec).map((name) => topics.parameter(place, name)));
  const stacks = Object.values(imports);
  const followed = redeployOn.importChange ? stacks.map(topics.follow) : [];
  return [
    ...new Set([...watched, ...stacks.map(topics.import), ...followed, ...(redeployOn.drift ? [topics.drift] : [])]),
  ];
}
