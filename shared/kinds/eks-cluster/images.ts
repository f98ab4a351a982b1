export const OPERATING_SYSTEMS = ["AL2023", "AL2", "Bottlerocket"] as const;
export type OperatingSystem = (typeof OPERATING_SYSTEMS)[number];

interface Family {
  os: OperatingSystem;
  arm: boolean;
  gpu: boolean;
  /** The public parameter that names the newest image, with `*` for the Kubernetes version. */
  parameter: string;
}

function amazonLinux(variant: string): string {
  return `/aws/service/eks/optimized-ami/*/${variant}/recommended/image_id`;
}

function bottlerocket(variant: string): string {
  return `/aws/service/bottlerocket/aws-k8s-*${variant}/latest/image_id`;
}

const FAMILIES = {
  AL2023_x86_64_STANDARD: {
    os: "AL2023",
    arm: false,
    gpu: false,
    parameter: amazonLinux("amazon-linux-2023/x86_64/standard"),
  },
  AL2023_ARM_64_STANDARD: {
    os: "AL2023",
    arm: true,
    gpu: false,
    parameter: amazonLinux("amazon-linux-2023/arm64/standard"),
  },
  AL2023_x86_64_NVIDIA: {
    os: "AL2023",
    arm: false,
    gpu: true,
    parameter: amazonLinux("amazon-linux-2023/x86_64/nvidia"),
  },
  AL2_x86_64: { os: "AL2", arm: false, gpu: false, parameter: amazonLinux("amazon-linux-2") },
  AL2_ARM_64: { os: "AL2", arm: true, gpu: false, parameter: amazonLinux("amazon-linux-2-arm64") },
  AL2_x86_64_GPU: { os: "AL2", arm: false, gpu: true, parameter: amazonLinux("amazon-linux-2-gpu") },
  BOTTLEROCKET_x86_64: { os: "Bottlerocket", arm: false, gpu: false, parameter: bottlerocket("/x86_64") },
  BOTTLEROCKET_ARM_64: { os: "Bottlerocket", arm: true, gpu: false, parameter: bottlerocket("/arm64") },
  BOTTLEROCKET_x86_64_NVIDIA: { os: "Bottlerocket", arm: false, gpu: true, parameter: bottlerocket("-nvidia/x86_64") },
  BOTTLEROCKET_ARM_64_NVIDIA: { os: "Bottlerocket", arm: true, gpu: true, parameter: bottlerocket("-nvidia/arm64") },
} satisfies Record<string, Family>;

export type AmiType = keyof typeof FAMILIES;
export const AMI_TYPES = Object.keys(FAMILIES) as [AmiType, ...AmiType[]];

/** The fields of a node group that select an image. */
export interface ImageFields {
  amiType?: AmiType;
  operatingSystem?: OperatingSystem;
  gpu?: boolean;
}

export function familyOf(amiType: AmiType | undefined): Family | undefined {
  return amiType && FAMILIES[amiType];
}

/** Graviton types have a `g` after the generation, except the first of them. */
export function isArm(instanceType: string): boolean {
  return /^(a1\.|[a-z]+\d+g)/.test(instanceType);
}

export function operatingSystemOf({ amiType, operatingSystem }: ImageFields): OperatingSystem {
  return operatingSystem ?? familyOf(amiType)?.os ?? "AL2023";
}

/** Undefined where no image has this operating system, processor and GPU. */
export function amiTypeOf(group: ImageFields, instanceTypes: readonly string[]): AmiType | undefined {
  const [os, arm, gpu] = [operatingSystemOf(group), instanceTypes.some(isArm), group.gpu ?? false];
  const fits = (family: Family): boolean => family.os === os && family.arm === arm && family.gpu === gpu;
  return group.amiType ?? AMI_TYPES.find((type) => fits(FAMILIES[type]));
}

export function imageParameter(amiType: AmiType, version: string): string {
  return FAMILIES[amiType].parameter.replace("*", version);
}
