import { readReleased } from "../../shared/kinds/registry/released.ts";
import { stateKeys } from "../../shared/store/keys.ts";
import { imagesIn, release } from "../../shared/store/release.ts";
import { Installation } from "../installation.ts";
import type { JsonOption } from "../output.ts";
import { printSpec } from "../spec-report.ts";
import { openStack } from "../stacks.ts";

/** Without --deployment, the last good one. */
export async function show(
  stack: string,
  options: JsonOption & { deployment?: string },
  installation = new Installation(),
): Promise<void> {
  const { lastGood } = await openStack(installation, stack);
  const id = options.deployment ?? lastGood?.deploymentId;
  if (id === undefined) throw new Error(`The stack ${stack} has no good deployment. Name another with --deployment.`);
  const found = await installation.store.read(stateKeys.release(stack, id), release);
  if (!found)
    throw new Error(`${id} is no deployment of ${stack} with a valid spec. "landfall history ${stack}" lists them.`);
  const imports = Object.entries(found.resolutions.imports).flatMap(([name, used]) =>
    Object.entries(used).map(([attribute, value]) => `${name}.${attribute} was ${JSON.stringify(value)}`),
  );
  const images = imagesIn(found.resolutions).map((image) => `The image was ${image}`);
  printSpec(readReleased(stack, found), options, [`${stack}, as ${id} deployed it`, ...images, ...imports]);
}
