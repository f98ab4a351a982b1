import { basename } from "node:path";
import { isStackName, STACK_NAME_RULE } from "../shared/contract/stack-name.ts";
import { UsageError } from "./exit.ts";

const EXTENSION = /\.(ya?ml|json)$/i;

export function stackName(name: string): string {
  if (isStackName(name)) return name;
  throw new UsageError(`${JSON.stringify(name)} cannot name a stack: ${STACK_NAME_RULE}.`);
}

export function stackOfFile(file: string): string {
  const name = basename(file).replace(EXTENSION, "");
  if (isStackName(name)) return name;
  throw new UsageError(`Name the stack with --stack. The file's name cannot be used: ${STACK_NAME_RULE}.`);
}

/** The extension for the file's key in the spec bucket. */
export function extensionOf(file: string): string {
  return EXTENSION.exec(file)?.[0].toLowerCase() ?? ".yaml";
}
