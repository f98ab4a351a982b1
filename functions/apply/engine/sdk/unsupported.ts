import { type LocalWorkspace, PulumiCommand, Stack } from "@pulumi/pulumi/automation/index.js";
import { serializeProperties, specialSecretSig } from "@pulumi/pulumi/runtime/rpc.js";
import * as state from "@pulumi/pulumi/runtime/state.js";
import { pick } from "es-toolkit";

/**
 * Every use of Pulumi's SDK that its documentation does not promise. Each has a test in
 * test/unit/engine/unsupported.test.ts, which fails when a new SDK no longer behaves as the use expects.
 */

/**
 * The `pulumi` on PATH, whose version is known. `PulumiCommand.get` would start it just to ask, which every run would
 * pay for, and the constructor is private. The SDK goes by the version to choose how it receives the engine's events.
 */
export function cliOfVersion(version: string): PulumiCommand {
  return Reflect.construct(PulumiCommand, ["pulumi", version]);
}

/**
 * A stack whose operations start the CLI once each. The SDK would also start it to select the stack, and three more
 * times after each operation to read outputs and history. Landfall needs none of these, and a failure in one would make
 * a finished update look failed.
 */
export async function stackWithoutExtraCommands(
  name: string,
  workspace: LocalWorkspace,
  exists: boolean,
): Promise<Stack> {
  workspace.selectStack = async () => {};
  const stack = await (exists ? Stack.select(name, workspace) : Stack.create(name, workspace));
  return Object.assign(stack, { outputs: async () => ({}), info: async () => undefined });
}

/** The SDK's typings leave these out. */
const stores = state as unknown as Record<"getStore" | "getGlobalStore", () => Record<string, unknown>>;

/**
 * To be called from inside an inline program, so that its transforms run with its settings.
 *
 * The SDK keeps those settings in an AsyncLocalStorage. It calls transforms from a gRPC server, outside that storage,
 * and then falls back on a global store that knows no engine. There a reference to a resource loses its id, a secret
 * its mark, and a preview its unknown values. So the fallback becomes a view of the program's store. This relies on a
 * process running one program at a time.
 */
export function runTransformsWithProgramStore(): void {
  // The packages registered their classes in the fallback as they loaded. The SDK also looks there for leaked promises
  // when the CLI exits, and would throw if it saw those that the program is still waiting on.
  const own = pick(stores.getGlobalStore(), ["resourceModules", "resourcePackages", "leakCandidates"]);
  Object.assign(globalThis, { globalStore: Object.assign(Object.create(stores.getStore()), own) });
}

/** The type token of a resource class, which the guard and the naming need before a resource is made of it. */
export function tokenOf(Class: object): string {
  return (Class as { __pulumiType?: string }).__pulumiType ?? "";
}

/**
 * Waits for every Output inside a value, and returns it as the engine would be sent it. The supported way, `apply`,
 * never calls back for what a preview does not know. Here that comes back as the engine's marker, `UNKNOWN`.
 */
export async function serialised(value: unknown): Promise<{ plain: unknown; holdsSecret: boolean }> {
  const { value: plain } = await serializeProperties("landfall", { value });
  return { plain, holdsSecret: JSON.stringify(plain ?? null).includes(specialSecretSig) };
}
