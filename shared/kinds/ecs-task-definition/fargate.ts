import { range } from "es-toolkit";
import type { Problem } from "../../spec/kind-schema.ts";
import { reject } from "../common/problems.ts";
import { isOpen } from "../ecs-cluster/fields.ts";
import type { Task } from "./task.ts";

const gigabytes = (from: number, to: number, step = 1): number[] => range(from, to + 1, step).map((gb) => gb * 1024);

/** The memory sizes, in MiB, that Fargate offers for each amount of CPU. */
const SIZES = new Map([
  [256, [512, 1024, 2048]],
  [512, gigabytes(1, 4)],
  [1024, gigabytes(2, 8)],
  [2048, gigabytes(4, 16)],
  [4096, gigabytes(8, 30)],
  [8192, gigabytes(16, 60, 4)],
  [16_384, gigabytes(32, 120, 8)],
  [32_768, [60, 120, 244].map((gb) => gb * 1024)],
]);
const WINDOWS_CPU = [1024, 2048, 4096];

function sizeProblems({ cpu, memory, path }: Task, windows: boolean): Problem[] {
  if (cpu === undefined || memory === undefined) {
    return [{ path, message: "A Fargate task needs cpu and memory for the whole task, such as 256 and 512." }];
  }
  if (Number.isNaN(cpu)) return [];
  const offered = windows ? WINDOWS_CPU : [...SIZES.keys()];
  const sizes = offered.includes(cpu) ? SIZES.get(cpu) : undefined;
  if (!sizes) {
    const message = `Fargate offers${windows ? " Windows tasks" : ""} a cpu of ${offered.join(", ")}, not ${cpu}.`;
    return [{ path: [...path, "cpu"], message }];
  }
  const [least = 0, next = 0] = sizes;
  const choice = sizes.length > 4 ? `${least} to ${sizes.at(-1)} in steps of ${next - least}` : sizes.join(", ");
  return reject(
    !Number.isNaN(memory) && !sizes.includes(memory),
    [...path, "memory"],
    `With a cpu of ${cpu}, Fargate offers a memory of ${choice}, not ${memory}.`,
  );
}

/** Why Fargate cannot run this task. */
export function fargateProblems(task: Task, os?: string): Problem[] {
  const { fields, networkMode, path } = task;
  return [
    ...reject(
      networkMode !== "awsvpc" && !isOpen(networkMode),
      fields.networkMode ? [...path, "networkMode"] : path,
      `Fargate needs networkMode: awsvpc, and this task has ${networkMode}${fields.networkMode ? "" : " by default"}.`,
    ),
    ...sizeProblems(task, task.windows || os === "windows"),
    ...reject(
      fields.placementConstraints?.length,
      [...path, "placementConstraints"],
      "Fargate takes no placement constraints.",
    ),
    ...reject(
      fields.executionRole === null &&
        fields.logGroup !== null &&
        task.containers.some(({ spec }) => !spec.logConfiguration),
      [...path, "executionRole"],
      "Fargate writes logs with the execution role. Without one, set logGroup: null as well.",
    ),
    ...task.containers.flatMap((container) =>
      reject(container.spec.privileged, [...container.path, "privileged"], "Fargate runs no privileged containers."),
    ),
  ];
}
