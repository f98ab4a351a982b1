import { exitWith } from "../exit.ts";
import { findingLines } from "../findings.ts";
import { exitBy, type FollowOptions, watch } from "../follow.ts";
import { Installation } from "../installation.ts";
import { complain, print, printJson } from "../output.ts";
import { checkFile, rejection } from "../spec-file.ts";
import { extensionOf, stackOfFile } from "../stack-name.ts";
import { introduce } from "../stacks.ts";
import { uploadSpec } from "../upload.ts";

export async function deploy(
  file: string,
  options: FollowOptions & { stack?: string; requireVerified?: boolean },
  installation = new Installation(),
): Promise<void> {
  const stack = options.stack ?? stackOfFile(file);
  const checked = await checkFile(file);
  if (!checked.valid) {
    const rejected = rejection(stack, checked);
    if (options.json) printJson(rejected);
    else print(`REJECTED ${stack}: ${rejected.reason}`, ...findingLines(file, checked));
    return exitWith(false);
  }
  // The final record repeats the warnings.
  if (options.wait === false) complain(...findingLines(file, checked));
  installation.settings("specBucket", "stateBucket", "stateMachineArn");
  await introduce(installation, stack);
  const ticket = await uploadSpec(installation, stack, checked.bytes, extensionOf(file));
  const record = await watch(installation, ticket, `Uploaded ${ticket.spec?.key}.`, { ...options, file });
  if (options.requireVerified && record?.status === "SUPERSEDED") exitWith(false);
  else exitBy(record);
}
