import { describeAlarms, firing } from "../../shared/aws/alarms.ts";
import type { Aws } from "../../shared/aws/clients.ts";
import type { Verdict } from "../../shared/kinds/health.ts";

export async function judgeAlarms(names: string[], since: Date, aws: Aws): Promise<Verdict> {
  const alarms = await describeAlarms(names, aws);
  for (const name of names) {
    const alarm = alarms.get(name);
    if (!alarm) return { status: "failed", message: `The alarm ${name} was deleted during the bake` };
    const reason = await firing(alarm, since, aws);
    if (reason !== undefined)
      return { status: "failed", message: `The alarm ${name} fired during the bake: ${reason}` };
  }
  return { status: "healthy", message: "no alarm has fired" };
}
