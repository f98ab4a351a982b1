import * as z from "zod";
import { objectFor } from "../common/args.ts";
import type { Budget, OrchestratorArgs, OrchestratorConfigArgs, WindowDetails } from "./sdk.ts";

type Part<Key extends keyof OrchestratorConfigArgs> = NonNullable<OrchestratorConfigArgs[Key]>;

const percent = z.number().min(0).max(100);
const DURATION = "(?=\\d)(\\d+h)?(\\d+m)?(\\d+s)?";
const duration = z
  .string()
  .regex(new RegExp(`^${DURATION}$`), "must be hours, minutes or seconds, such as 10m or 1h30m");
const durationOrNever = z
  .string()
  .regex(new RegExp(`^(Never|${DURATION})$`), "must be Never, or a duration such as 10m or 48h");
const timeOfDay = z.string().regex(/^(([01]?\d|2[0-3]):[0-5]\d|24:00)$/, "must be a time of day from 00:00 to 24:00");

const distribution = objectFor<Part<"distribution">>()({
  ondemandReplicaPercentage: z
    .int()
    .min(0)
    .max(100)
    .describe("The share of replicas on On-Demand nodes. The rest run on Spot."),
  baseOndemandCapacity: z
    .int()
    .min(0)
    .default(0)
    .describe("How many replicas run On-Demand before that share applies."),
  selector: z
    .enum(["SpotReady", "ALL", "None"])
    .default("SpotReady")
    .describe("Which workloads may run on Spot: those that Harness finds ready for it, all or none."),
  strategy: z
    .enum(["CostOptimized", "LeastInterrupted"])
    .default("CostOptimized")
    .describe("How Spot instances are picked."),
});

const budget = objectFor<Budget>()({
  nodes: z
    .string()
    .regex(/^(\d+|(100|\d{1,2})%)$/, "must be a count or a percentage, such as 5 or 10%")
    .describe("How many nodes may be disrupted at once."),
  reasons: z
    .array(z.enum(["Drifted", "Underutilized", "Empty"]))
    .optional()
    .describe("The disruptions that it limits. Left out, all."),
  schedule: z
    .strictObject({
      frequency: z.string().describe("When it begins to apply: five cron fields, or a macro such as @daily."),
      duration: z
        .string()
        .regex(/^(?=\d)(\d+h)?(\d+m)?$/, "must be hours or minutes, such as 10m or 1h30m")
        .describe("How long it then applies."),
    })
    .optional()
    .describe("When the budget applies. Left out, always."),
});

const binpacking = objectFor<Part<"binpacking">>()({
  podEviction: z
    .strictObject({
      threshold: z
        .strictObject({ cpu: percent.describe("Percent of CPU."), memory: percent.describe("Percent of memory.") })
        .describe("The use below which a node is emptied."),
    })
    .optional()
    .describe("Evict pods from nodes that are little used."),
  disruption: z
    .strictObject({
      criteria: z.enum(["WhenEmpty", "WhenEmptyOrUnderutilized"]).optional().describe("Which nodes are consolidated."),
      delay: durationOrNever.optional().describe("How long a node must qualify first."),
      budgets: z.array(budget).max(50).optional().describe("Limits on how many nodes are disrupted at once."),
    })
    .optional()
    .describe("When nodes are taken away."),
});

const windowDetails = objectFor<WindowDetails>()({
  days: z
    .array(z.enum(["SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT"]))
    .min(1)
    .max(7)
    .describe("The days on which it opens."),
  timeZone: z.string().describe("An IANA time zone, such as Europe/Berlin."),
  allDay: z.boolean().default(false).describe("Open for the whole of those days."),
  startTime: timeOfDay.optional().describe("When it opens. Left out, 00:00."),
  endTime: timeOfDay.optional().describe("When it closes. Left out, 23:59."),
});

const replacementSchedule = objectFor<Part<"replacementSchedule">>()({
  windowType: z.enum(["Always", "Never", "Custom"]).describe("When nodes may be replaced."),
  appliesTo: z
    .strictObject({
      consolidation: z.boolean().describe("Consolidation keeps to the window."),
      harnessPodEviction: z.boolean().describe("Pod eviction keeps to the window."),
      reverseFallback: z.boolean().describe("The return from On-Demand to Spot keeps to the window."),
    })
    .describe("What the window governs."),
  windowDetails: windowDetails.optional().describe("The days and hours of a Custom window."),
});

type Own = "accountId" | "endpoint" | "apiKeySecret" | "orchestratorId" | "clusterEndpoint" | "k8sConnectorId";

export const orchestratorFields = objectFor<OrchestratorArgs & OrchestratorConfigArgs, never, Own>()({
  accountId: z
    .string()
    .regex(/^[\w-]+$/, "must be the id of a Harness account")
    .describe("The Harness account."),
  endpoint: z
    .string()
    .default("https://app.harness.io/gateway")
    .describe("The address of Harness's API. The key is sent there."),
  apiKeySecret: z
    .string()
    .regex(
      /^arn:aws[a-z-]*:secretsmanager:[a-z0-9-]+:\d{12}:secret:[\w/+=.@-]+$/,
      "must be the ARN of a Secrets Manager secret, never the key itself",
    )
    .describe(
      "The ARN of the secret that holds a Harness API key, as plain text or as the only value of a JSON object.",
    ),

  name: z.string().min(1).optional().describe("The orchestrator's name. Left out, Landfall derives one."),
  clusterEndpoint: z.string().optional().describe("The address of the cluster's Kubernetes API."),
  k8sConnectorId: z
    .string()
    .min(1)
    .optional()
    .describe("The cluster's Cloud Cost connector, not its plain Kubernetes connector."),
  region: z.string().optional().describe("The cluster's region, as Harness records it. Left out, the stack's."),
  orchestratorId: z
    .string()
    .regex(/^[\w-]+$/, "must be the id of an orchestrator, such as orch-1a2b3c")
    .optional()
    .describe("An orchestrator that is already registered. Landfall then only configures it."),

  disabled: z.boolean().default(false).describe("Keep the settings, and stop the orchestrator from acting."),
  distribution: distribution.describe("How replicas are split between On-Demand and Spot."),
  binpacking: binpacking.optional().describe("How pods are packed onto fewer nodes."),
  nodePreferences: objectFor<Part<"nodePreferences">>()({
    ttl: durationOrNever.optional().describe("How long a node lives."),
    reverseFallbackInterval: duration
      .optional()
      .describe("How often to try Spot again after falling back to On-Demand."),
  })
    .optional()
    .describe("The life cycle of nodes."),
  commitmentIntegration: objectFor<Part<"commitmentIntegration">>()({
    enabled: z.boolean().describe("Whether to use them."),
    masterAccountId: z.string().min(1).describe("The account that holds the commitments."),
  })
    .optional()
    .describe("Use Reserved Instances and Savings Plans before Spot."),
  replacementSchedule: replacementSchedule.optional().describe("When nodes may be replaced."),
});

export type HarnessOrchestratorSpec = z.output<typeof orchestratorFields>;
