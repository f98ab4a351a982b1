import { byAction, type Call, jsonReply, type Service } from "../gateway/exchange.ts";

/** Two operations that the provider calls and moto lacks. */
export const states: Service = {
  name: "states",
  start: () =>
    byAction({
      ListStateMachineVersions: () => jsonReply({ stateMachineVersions: [] }),
      ValidateStateMachineDefinition: async ({ params }: Call<{ definition: string }>) => {
        const { default: validate } = await import("asl-validator");
        const { isValid, errors } = validate(JSON.parse(params.definition));
        const diagnostics = errors.map((error) => ({
          severity: "ERROR",
          code: error["Error code"],
          message: error.Message,
        }));
        return jsonReply({ result: isValid ? "OK" : "FAIL", diagnostics });
      },
    }),
};
