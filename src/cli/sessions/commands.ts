import { type Command, Option } from "commander";
import { addCommand, lazily, repeated, wholeNumber } from "../command.js";

const undo = () => import("./undo.js");
const manage = () => import("./manage.js");
const projects = () => import("./projects.js");

export function addSessionCommands(program: Command): void {
  addUndoCommands(program);
  addReadingCommands(program);
  addManagingCommands(program);
  addProjectCommands(program);
}

function addUndoCommands(program: Command): void {
  addCommand(program, {
    usage: "run <command...>",
    description: "run a command so that its changes can be undone",
    example: "belay run -- npx prettier --write .",
  })
    .passThroughOptions()
    .action(lazily(() => import("./run.js"), "run"));

  addCommand(program, {
    usage: "diff [id]",
    description: "show what a session changed, as a patch",
    example: "belay diff > changes.patch",
    reads: true,
  })
    .option("--to <uuid>", "only the changes from this prompt on")
    .option("--stat", "list the files instead of printing the patch")
    .action(lazily(() => import("./diff.js"), "diff"));

  const rewind = addCommand(program, {
    usage: "rewind [id]",
    description: "undo the last turn; again to go further back",
    example: "belay rewind --except README.md",
  })
    .option("--to <uuid>", "go back to just before this prompt (see `belay turns`)")
    .addOption(new Option("--files", "take back only the files").conflicts("chat"))
    .addOption(new Option("--chat", "take back only the conversation").conflicts(["only", "except"]));
  addRestoreOptions(rewind).action(lazily(undo, "rewind"));

  const redo = addCommand(program, {
    usage: "redo [id]",
    description: "undo the last rewind",
    example: "belay redo --yes",
  });
  addRestoreOptions(redo).action(lazily(undo, "redo"));
}

function addRestoreOptions(command: Command): Command {
  return command
    .option("--only <path>", "only this file or folder; may be repeated", repeated)
    .option("--except <path>", "not this file or folder; may be repeated", repeated)
    .option("--dry-run", "show the preview and stop")
    .option("-y, --yes", "do not ask")
    .option("--force", "overwrite conflicting files, after saving them");
}

function addReadingCommands(program: Command): void {
  addCommand(program, {
    usage: "sessions",
    description: "list this project's sessions, newest first",
    example: "belay sessions --all --limit 50",
    reads: true,
  })
    .option("--all", "of all projects")
    .option("--limit <n>", "how many; 0 for no limit", wholeNumber, 20)
    .action(lazily(() => import("./list.js"), "sessions"));

  addCommand(program, {
    usage: "show [id]",
    description: "print a session's conversation",
    example: "belay show 3f2a --full",
    reads: true,
  })
    .option("--full", "include what lies before the last compaction")
    .option("--leaf <uuid>", "the branch that ends here (see `belay branches`)")
    .option("--agent <id>", "a subagent's conversation")
    .action(lazily(() => import("./show.js"), "show"));

  addCommand(program, {
    usage: "turns [id]",
    description: "list the prompts that a rewind can go back to",
    example: "belay turns",
    reads: true,
  }).action(lazily(() => import("./list.js"), "turns"));

  addCommand(program, {
    usage: "branches [id]",
    description: "list the branches of a conversation",
    example: "belay branches 3f2a",
    reads: true,
  }).action(lazily(() => import("./list.js"), "branches"));
}

function addManagingCommands(program: Command): void {
  addCommand(program, {
    usage: "fork [id]",
    description: "copy a session, to go on separately",
    example: 'belay fork 3f2a --title "Try Postgres"',
  })
    .option("--at <uuid>", "go on from this message")
    .option("--title <text>", "the copy's title")
    .action(lazily(manage, "fork"));

  addCommand(program, {
    usage: "switch <leaf> [id]",
    description: "continue a conversation from another of its branches; files stay",
    example: "belay switch 0b6f7d4e-5c1a-4e0b-9a57-3f2a8c1d9e44",
  }).action(lazily(manage, "switchBranch"));

  addCommand(program, {
    usage: "rename [id] [title]",
    description: "give a session a title",
    example: 'belay rename 3f2a "Cart refactoring"',
  }).action(lazily(manage, "rename"));

  addCommand(program, { usage: "rm [id]", description: "delete a session for good", example: "belay rm 3f2a --yes" })
    .option("-y, --yes", "do not ask")
    .action(lazily(manage, "rm"));
}

function addProjectCommands(program: Command): void {
  const group = addCommand(program, {
    usage: "projects",
    description: "list, move and remove projects",
    example: "belay projects move ~/old/shop ~/src/shop",
    reads: true,
  });
  addCommand(group, {
    usage: "list",
    description: "list the projects that have sessions",
    example: "belay projects list",
    reads: true,
  }).action(lazily(projects, "list"));
  addCommand(group, {
    usage: "move <from> <to>",
    description: "tell Belay that a project's folder has moved",
    example: "belay projects move ~/old/shop ~/src/shop",
  })
    .option("-y, --yes", "no effect: a move never asks")
    .action(lazily(projects, "move"));
  addCommand(group, {
    usage: "rm <path>",
    description: "delete all that Belay holds of a project",
    example: "belay projects rm ~/old/shop --yes",
  })
    .option("-y, --yes", "do not ask")
    .action(lazily(projects, "rm"));
  group.action(lazily(projects, "list"));
}
