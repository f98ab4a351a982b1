import {
  GetFunctionConfigurationCommand,
  LambdaClient,
  UpdateFunctionConfigurationCommand,
  waitUntilFunctionUpdated,
} from "@aws-sdk/client-lambda";
import type { Site } from "./site.ts";

/** Time enough for the engine to begin. The provider alone waits ten seconds for a new cluster. */
const SHORT_SECONDS = 15;

/** Lambda has no call that ends an invocation, so this lowers the apply function's time limit, for every stack. */
export async function shortenSlices({ aws, installed }: Site): Promise<AsyncDisposable> {
  const client = aws.client(LambdaClient);
  const FunctionName = `${installed.stateMachineArn.split(":").at(-1)}-apply`;
  const limitTo = async (Timeout: number | undefined): Promise<void> => {
    await client.send(new UpdateFunctionConfigurationCommand({ FunctionName, Timeout }));
    await waitUntilFunctionUpdated({ client, minDelay: 1, maxWaitTime: 300 }, { FunctionName });
  };
  const { Timeout } = await client.send(new GetFunctionConfigurationCommand({ FunctionName }));
  await limitTo(SHORT_SECONDS);
  return { [Symbol.asyncDispose]: () => limitTo(Timeout) };
}
