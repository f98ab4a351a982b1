import type { Service } from "../gateway/exchange.ts";
import { applicationAutoScaling, scalingCleanUp } from "./application-autoscaling.ts";
import { autoScaling } from "./auto-scaling/index.ts";
import { groupTargets } from "./auto-scaling/targets.ts";
import { cloudwatch } from "./cloudwatch/alarms.ts";
import { ecr, ecrRegistries } from "./ecr.ts";
import { containerLogs } from "./ecs/container-logs.ts";
import { ecs } from "./ecs/index.ts";
import { ecsTargets, healthCheckPorts } from "./ecs/targets.ts";
import { eksImageParameters, eksImages } from "./eks/images.ts";
import { eks } from "./eks/index.ts";
import { balancerSettings } from "./load-balancing/settings.ts";
import { ssm } from "./ssm.ts";
import { states } from "./states.ts";

/** The AWS services that the gateway plays or corrects. Where two share a name, the earlier one sees a call first. */
export const services: Service[] = [
  applicationAutoScaling,
  autoScaling,
  balancerSettings,
  cloudwatch,
  containerLogs,
  ecrRegistries,
  ecr,
  scalingCleanUp,
  ecs,
  ecsTargets,
  eks,
  eksImageParameters,
  eksImages,
  groupTargets,
  healthCheckPorts,
  ssm,
  states,
];
