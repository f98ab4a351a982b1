import { GetParameterCommand, type Parameter, SSMClient } from "@aws-sdk/client-ssm";
import { byAction, type Call, editJson, jsonReply, type Service } from "../gateway/exchange.ts";

const NODE_IMAGE = /^\/aws\/service\/(eks\/optimized-ami|bottlerocket)\/.+\/image_id$/;

/** moto has the public parameters of the ECS and Amazon Linux images, but not those of EKS nodes. They get Amazon Linux. */
export const nodeImages: Service = {
  name: "ssm",
  start(context) {
    async function nodeImage(call: Call<unknown>, Name: string): Promise<Parameter> {
      const architecture = Name.includes("arm64") ? "arm64" : "x86_64";
      const standIn = `/aws/service/ami-amazon-linux-latest/al2023-ami-kernel-default-${architecture}`;
      const { Parameter } = await context
        .moto(call)
        .client(SSMClient)
        .send(new GetParameterCommand({ Name: standIn }));
      return {
        Name,
        Type: "String",
        Version: 1,
        Value: Parameter?.Value,
        ARN: `arn:aws:ssm:${call.region}::parameter${Name}`,
      };
    }

    return byAction({
      GetParameter: async (call: Call<{ Name: string }>, next) =>
        NODE_IMAGE.test(call.params.Name)
          ? jsonReply({ Parameter: await nodeImage(call, call.params.Name) })
          : next(call),

      GetParameters: async (call, next) =>
        editJson(await next(call), async (body: { Parameters: Parameter[]; InvalidParameters: string[] }) => {
          for (const name of body.InvalidParameters.filter((each) => NODE_IMAGE.test(each))) {
            body.Parameters.push(await nodeImage(call, name));
          }
          body.InvalidParameters = body.InvalidParameters.filter((each) => !NODE_IMAGE.test(each));
        }),
    });
  },
};
