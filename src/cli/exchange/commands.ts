import { type Command, Option } from "commander";
import { addCommand, lazily, repeated } from "../command.js";

export function addExchangeCommands(program: Command): void {
  addCommand(program, {
    usage: "import <path>",
    description: "bring in a bundle, or the sessions of a Claude Code home, with their file history",
    example: "belay import ~/.claude",
  })
    .option("--project <dir>", "the project to import into (default: this one for a bundle, their own for a home)")
    .option("--remap <old=new>", "for a home: sessions at or below the old path go to the new one", repeated)
    .option("--session <id>", "for a home: only this session", repeated)
    .action(lazily(() => import("./import.js"), "importPath"));

  addCommand(program, {
    usage: "export [id]",
    description: "write a session as Markdown, a web page, a bundle, or for Claude Code to resume",
    example: "belay export --format html --out session.html",
    reads: true,
  })
    .addOption(
      new Option("--format <format>", "default: by the ending of --out, else md").choices([
        "md",
        "html",
        "bundle",
        "claude-code",
      ]),
    )
    .option("--out <path>", "the file to write, or the folder for claude-code (default: standard output)")
    .option("--no-redact", "md and html: keep secrets and images")
    .option("--with-ignored", "bundle: add the content of git-ignored files and of files outside the project")
    .option("--project <dir>", "claude-code: the folder to resume in (default: the session's project)")
    .action(lazily(() => import("./export.js"), "exportTo"));

  const hook = addCommand(program, {
    usage: "hook",
    description: "make Claude Code's changes undoable; without a subcommand, record the hook event on standard input",
    example: "belay hook install",
  })
    // Not through `lazily`: an event with nothing to record must not even open the home.
    .action(async (_options, command: Command) => (await import("./hook.js")).hook(command));

  addCommand(hook, {
    usage: "install [file]",
    description:
      "add the hooks to a Claude Code settings file (default: .claude/settings.local.json), keeping the rest",
    example: "belay hook install ~/.claude/settings.json",
  })
    .option("--command <command>", 'what the hooks run, such as "belay hook" (default: this Belay, by its full path)')
    .action(lazily(() => import("./install.js"), "install"));

  addCommand(hook, {
    usage: "uninstall [file]",
    description: "take the hooks out of a Claude Code settings file (default: .claude/settings.local.json)",
    example: "belay hook uninstall",
  }).action(lazily(() => import("./install.js"), "uninstall"));
}
