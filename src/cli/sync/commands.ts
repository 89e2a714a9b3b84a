import { type Command, Option } from "commander";
import { addCommand, lazily } from "../command.js";

const handlers = () => import("./handlers.js");

export function addSyncCommands(program: Command): void {
  const sync = addCommand(program, {
    usage: "sync",
    description: "carry sessions and their undo between machines, through an S3-compatible bucket",
    example: "belay config set sync.url s3://my-bucket/belay && belay sync init && belay sync push",
  });
  const addTransfer = (spec: Parameters<typeof addCommand>[1]): Command =>
    addCommand(sync, spec).option("--project <name>", "the project's name on every machine (default: its git remote)");

  addCommand(sync, {
    usage: "init",
    description: "make the encryption key, or adopt the one that another machine made",
    example: "belay sync init --key-file ~/belay-key.txt",
  })
    .option("--key-file <file>", "the key to adopt")
    .action(lazily(handlers, "init"));

  addTransfer({
    usage: "push [id]",
    description: "send what is new in this project's sessions, or in one",
    example: "belay sync push",
  })
    .option("--verify", "read back what the bucket holds, and send again what is missing or damaged")
    .addOption(new Option("--due", "what sync.auto runs: push every project that awaits it").hideHelp())
    .action(lazily(handlers, "push"));

  addTransfer({
    usage: "pull [id]",
    description: "fetch what is new in this project's sessions, or in one; its files are not touched",
    example: "belay sync pull",
  })
    .option("--restore", "read everything again, and bring back sessions that were removed here")
    .action(lazily(handlers, "pull"));

  addTransfer({
    usage: "status",
    description: "show what a push and a pull would carry",
    example: "belay sync status",
  }).action(lazily(handlers, "status"));
}
