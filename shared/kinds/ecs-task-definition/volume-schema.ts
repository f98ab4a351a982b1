import type { ecs } from "@pulumi/aws/types/input.js";
import * as z from "zod";
import { objectFor } from "../common/args.ts";
import { ecsName } from "../ecs-cluster/fields.ts";
import { textMap } from "./container-schema.ts";

export const toggle = z.enum(["ENABLED", "DISABLED"]);
const rootDirectory = z.string().optional().describe("The folder to mount in place of the file system's root.");
const transitEncryptionPort = z.int().min(0).max(65_535).optional().describe("The port for encrypted traffic.");

/** Pulumi and ECS spell two fields differently, and both spellings are taken. */
export const volume = objectFor<ecs.TaskDefinitionVolume, never, "host" | "configuredAtLaunch">()({
  name: ecsName.describe("The name that mount points use."),
  hostPath: z.string().optional().describe("A folder of the instance to mount."),
  host: z
    .strictObject({ sourcePath: z.string().optional().describe("The same as `hostPath`.") })
    .optional()
    .describe("ECS's way to write `hostPath`."),
  configureAtLaunch: z.boolean().optional().describe("The service's `volumeConfiguration` provides this volume."),
  configuredAtLaunch: z.boolean().optional().describe("ECS's spelling of `configureAtLaunch`."),
  dockerVolumeConfiguration: objectFor<ecs.TaskDefinitionVolumeDockerVolumeConfiguration>()({
    scope: z.enum(["task", "shared"]).optional().describe("Whether the volume ends with the task or outlives it."),
    autoprovision: z.boolean().optional().describe("Creates a shared volume that does not exist yet."),
    driver: z.string().optional().describe("Docker's volume driver."),
    driverOpts: textMap.optional().describe("The driver's settings."),
    labels: textMap.optional().describe("Labels on the volume."),
  })
    .optional()
    .describe("A volume that Docker manages."),
  efsVolumeConfiguration: objectFor<ecs.TaskDefinitionVolumeEfsVolumeConfiguration>()({
    fileSystemId: z.string().min(1).describe("The file system's id."),
    rootDirectory,
    transitEncryption: toggle.optional().describe("Whether traffic to the file system is encrypted."),
    transitEncryptionPort,
    authorizationConfig: objectFor<ecs.TaskDefinitionVolumeEfsVolumeConfigurationAuthorizationConfig>()({
      accessPointId: z.string().optional().describe("The access point to go through."),
      iam: toggle.optional().describe("Whether to mount as the task role."),
    })
      .optional()
      .describe("How the task is let in."),
  })
    .optional()
    .describe("An EFS file system."),
  fsxWindowsFileServerVolumeConfiguration: objectFor<ecs.TaskDefinitionVolumeFsxWindowsFileServerVolumeConfiguration>()(
    {
      fileSystemId: z.string().min(1).describe("The file system's id."),
      rootDirectory: z.string().describe("The share to mount."),
      authorizationConfig: z
        .strictObject({
          credentialsParameter: z.string().min(1).describe("The ARN of the secret or parameter with the credentials."),
          domain: z.string().describe("The Active Directory domain."),
        })
        .describe("How the task is let in."),
    },
  )
    .optional()
    .describe("An FSx for Windows File Server share."),
  s3filesVolumeConfiguration: objectFor<ecs.TaskDefinitionVolumeS3filesVolumeConfiguration>()({
    fileSystemArn: z.string().min(1).describe("The file system's ARN."),
    accessPointArn: z.string().optional().describe("The access point to go through."),
    rootDirectory,
    transitEncryptionPort,
  })
    .optional()
    .describe("An S3 Files file system."),
});
