import { GetParametersCommand, SSMClient } from "@aws-sdk/client-ssm";
import { byAction, type Call, type Next, type Reply, type Service, succeeded } from "../gateway/exchange.ts";

type Change = Call<{ Name?: string; Names?: string[]; Type?: string; Description?: string }>;

/** Announces changes to Parameter Store, which moto does not. */
export const ssm: Service = {
  name: "ssm",
  start(context) {
    const announce =
      (operation: string) =>
      async (call: Change, next: Next): Promise<Reply> => {
        const { account, region, params } = call;
        const Names = params.Names ?? [params.Name ?? ""];
        const { Parameters = [] } = await context
          .moto(call)
          .client(SSMClient)
          .send(new GetParametersCommand({ Names }));
        const reply = await next(call);
        if (!succeeded(reply)) return reply;
        for (const name of Names) {
          const before = Parameters.find(({ Name }) => Name === name);
          if (!before && operation !== "Update") continue;
          context.emit(call, {
            source: "aws.ssm",
            detailType: "Parameter Store Change",
            resources: [`arn:aws:ssm:${region}:${account}:parameter/${name.replace(/^\//, "")}`],
            detail: {
              operation: before ? operation : "Create",
              name,
              type: params.Type ?? before?.Type,
              description: params.Description,
            },
          });
        }
        return reply;
      };
    return byAction({
      PutParameter: announce("Update"),
      LabelParameterVersion: announce("LabelParameterVersion"),
      DeleteParameter: announce("Delete"),
      DeleteParameters: announce("Delete"),
    });
  },
};
