import { createHash } from "node:crypto";
import { AwsError, byAction, type Call, jsonReply, type Service, xmlReply } from "../../gateway/exchange.ts";
import { VERSIONS } from "./catalog.ts";

// The node images that AWS publishes, which moto lacks.

const IMAGE_PARAMETER = /^\/aws\/service\/(?:eks\/optimized-ami\/|bottlerocket\/aws-k8s-)(1\.\d+)\b.*\/image_id$/;

/** The parameter that has named each image so far. An image's id is the same in every account and region. */
const published = new Map<string, string>();

export const eksImageParameters: Service = {
  name: "ssm",
  start: () =>
    byAction({
      GetParameter(call: Call<{ Name: string }>, next) {
        const { Name } = call.params;
        const version = IMAGE_PARAMETER.exec(Name)?.[1];
        if (!version) return next(call);
        if (!VERSIONS.includes(version)) throw new AwsError("ParameterNotFound", `Parameter ${Name} not found.`);
        const Value = `ami-${createHash("sha256").update(Name).digest("hex").slice(0, 17)}`;
        published.set(Value, Name);
        return jsonReply({
          Parameter: { Name, Type: "String", Value, Version: 1, ARN: `arn:aws:ssm:${call.region}::parameter${Name}` },
        });
      },
    }),
};

type ImageQuery = { ImageId?: string[]; Owner?: string[]; Filter?: { Name: string; Value: string[] }[] };

export const eksImages: Service = {
  name: "ec2",
  start: () =>
    byAction({
      DescribeImages(call: Call<ImageQuery>, next) {
        const { ImageId, Owner = ["amazon"], Filter = [] } = call.params;
        const [imageId = ""] = ImageId ?? Filter.find(({ Name }) => Name === "image-id")?.Value ?? [];
        const name = published.get(imageId);
        if (!name || !Owner.includes("amazon")) return next(call);
        // Bottlerocket has a second volume for data.
        const devices = name.includes("bottlerocket") ? ["/dev/xvda", "/dev/xvdb"] : ["/dev/xvda"];
        const image = {
          imageId,
          name,
          imageState: "available",
          imageOwnerAlias: "amazon",
          rootDeviceName: devices[0],
          blockDeviceMapping: { item: devices.map((deviceName) => ({ deviceName, ebs: { volumeSize: 20 } })) },
        };
        return xmlReply(call, { imagesSet: { item: [image] } });
      },
    }),
};
