import { pickBy } from "es-toolkit";
import { readReleased, releasedSpec } from "../../shared/kinds/registry/released.ts";
import { placeOfImage, tagOf } from "../../shared/spec/digests.ts";
import { externalsOf } from "../../shared/spec/resolve.ts";
import { valuesOf } from "../../shared/spec/variables.ts";
import { externalKey, imagesIn, type Release, release } from "../../shared/store/release.ts";
import { readHead } from "../../shared/store/stack-head.ts";
import { UsageError } from "../exit.ts";
import { Installation } from "../installation.ts";
import { complain, oneLine } from "../output.ts";
import { type CheckedFile, checkBytes } from "../spec-file.ts";
import { asValues, withFields } from "../spec-text.ts";
import { type DeployOptions, deployChecked } from "./deploy.ts";

function digestsOf(stack: string, verified: Release): Record<string, string> {
  const images = externalsOf(releasedSpec(stack, verified)).filter(({ type }) => type === "image");
  const pins = images.flatMap(({ id, path }) => {
    const [, digest] = verified.resolutions.externals[externalKey("image", id)]?.split("@") ?? [];
    return digest && tagOf(id) ? [[placeOfImage(path), `${tagOf(id)}@${digest}`]] : [];
  });
  return Object.fromEntries(pins);
}

export async function promote(
  from: string,
  to: string,
  options: DeployOptions,
  installation = new Installation(),
): Promise<void> {
  if (from === to) throw new UsageError("A stack cannot be promoted to itself.");
  installation.settings("specBucket", "stateBucket", "stateMachineArn");
  const { store } = installation;
  const { lastGood, dirty } = (await readHead(store, from)) ?? {};
  if (!lastGood) throw new Error(`The stack ${from} has no verified deployment to promote.`);
  const verified = await store.require(lastGood.release, release);
  const { variables } = readReleased(from, verified).binding;
  const copyWith = (fields: Record<string, object>): CheckedFile =>
    checkBytes(
      verified.spec.key,
      withFields(Buffer.from(verified.source), () => fields),
      { stack: to },
    );

  const given = asValues(options.set);
  const alone = copyWith({ values: given });
  if (!alone.read.valid) return deployChecked(to, alone, options, installation);
  const own = alone.read.binding.variables;
  const carried = pickBy(variables, ({ keep }, name) => keep && own[name]?.from !== "environment") as typeof variables;
  const left = Object.keys(variables).filter(
    (name) => variables[name]?.from === "values" && !carried[name] && own[name]?.from !== "values",
  );

  const lines = [
    `This promotes ${lastGood.deploymentId} to ${to}.${dirty ? ` What ${from} has run since was never verified.` : ""}`,
    ...imagesIn(verified.resolutions).map(
      (image) => `  ${image}${image.includes("@") ? "" : " (by its tag, since it is not in ECR)"}`,
    ),
    ...(left.length > 0 ? [`The values that ${from} was given for ${left.join(", ")} stay behind.`] : []),
  ];
  complain(...lines.map(oneLine));
  const fields = { values: { ...valuesOf(carried), ...given }, digests: digestsOf(from, verified) };
  await deployChecked(to, copyWith(fields), { ...options, source: verified.origin }, installation);
}
