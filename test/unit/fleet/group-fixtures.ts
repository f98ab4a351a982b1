import { at, STARTED } from "./fakes.ts";

export const template = (version = "2", id = "lt-1") => ({
  LaunchTemplateId: id,
  LaunchTemplateName: "web",
  Version: version,
});

export const check = (more = {}) => ({
  name: "web",
  startedAt: STARTED,
  templates: [{ id: "lt-1", version: "2" }],
  ...more,
});

export const instance = (id: string, more = {}) => ({
  InstanceId: id,
  LifecycleState: "InService",
  HealthStatus: "Healthy",
  LaunchTemplate: template(),
  ...more,
});

export const oldInstance = (id: string, more = {}) => instance(id, { LaunchTemplate: template("1"), ...more });

export const group = (more = {}) => ({
  AutoScalingGroupName: "web",
  CreatedTime: at(-86_400),
  MinSize: 1,
  MaxSize: 4,
  DesiredCapacity: 2,
  AvailabilityZones: ["eu-west-1a", "eu-west-1b"],
  LaunchTemplate: template(),
  Instances: [instance("i-1"), instance("i-2")],
  ...more,
});

export const refresh = (Status: string, more = {}) => ({ InstanceRefreshId: "r-1", Status, StartTime: at(5), ...more });
