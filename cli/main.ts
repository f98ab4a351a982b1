import { Command, CommanderError, Option } from "commander";
import { messageOf } from "../shared/errors.ts";
import { EXIT, UsageError } from "./exit.ts";
import { complain } from "./output.ts";

// Each command is imported when it runs, so that `validate` does not load the AWS SDK.
const program = new Command("landfall")
  .description("Deploy AWS resources from a spec, and verify that they are healthy.")
  .showHelpAfterError("Run it with --help for its usage.")
  .exitOverride();

program
  .command("validate")
  .description("check specs, with no AWS access")
  .argument("<files...>")
  .option("--json", "print only JSON")
  .action(async (files, options) => (await import("./commands/validate.ts")).validate(files, options));

const local = program.command("local").description("run Landfall and an emulated AWS on this machine");
const cloudFolder = new Option("--dir <folder>", "where the cloud keeps its files").default(".landfall");

local
  .command("up")
  .description("start the local cloud, and install Landfall in it")
  .addOption(cloudFolder)
  .option("--plugins <folder>", "real Pulumi plugins, to use before the built-in ones")
  .action(async (options) => (await import("./commands/local.ts")).localUp(options));

local
  .command("down")
  .description("stop the local cloud")
  .addOption(cloudFolder)
  .action(async (options) => (await import("./commands/local.ts")).localDown(options));

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  else {
    complain(`landfall: ${messageOf(error)}`);
    process.exitCode = error instanceof UsageError ? EXIT.usage : EXIT.failed;
  }
}
