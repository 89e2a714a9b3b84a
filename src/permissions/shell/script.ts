import {
  type AndOr,
  type Command,
  type CommandArgument,
  forEachChild,
  parse,
  type Redirect,
  type SyntaxNode,
} from "unbash";
import { either, type Folders, foldersAfter } from "./folders.js";
import type { Invocation, Place, Script } from "./parts.js";
import { evaluatesValue, isSafeVariable, isScriptVariable, variableSetBy } from "./variables.js";
import { isComputed, plainWord, readWords, UNKNOWN_WORD, type Word } from "./word.js";
import { programOf, unwrap } from "./wrappers.js";

export const MAX_COMMAND_LENGTH = 100_000;
export const MAX_NESTING = 16;
export const MAX_PARTS = 1000;
export const MAX_WORDS = 10_000;

const TOO_DEEP = "it is nested too deeply";

/** Where the shell may be after a piece of syntax. */
interface Outcome {
  onSuccess: Folders;
  always: Folders;
}

interface Frame extends Place {
  source: string;
  depth: number;
}

export function readScript(source: string, cwd: string, userHome: string): Script {
  const reader = new ScriptReader(userHome);
  try {
    reader.read(source, { source, depth: 0, folders: [cwd], isInner: false });
  } catch (error) {
    // The parser is recursive, and some nesting overflows the stack before any limit is seen.
    if (!(error instanceof RangeError)) throw error;
    reader.script.flaw = TOO_DEEP;
  }
  return reader.script;
}

/** The parser takes seconds to give up on thousands of open substitutions, so they are counted first. */
function isHopelesslyNested(source: string): boolean {
  let depth = 0;
  for (const [token] of source.matchAll(/[$<>]\(|\)/g)) {
    depth = Math.max(0, depth + (token === ")" ? -1 : 1));
    if (depth > 256) return true;
  }
  return false;
}

function unmoved({ folders }: Place): Outcome {
  return { onSuccess: folders, always: folders };
}

class ScriptReader {
  readonly script: Script = { invocations: [], redirections: [], phrases: [], hazards: [] };

  private charactersLeft = MAX_COMMAND_LENGTH;
  private wordsLeft = MAX_WORDS;

  constructor(private readonly userHome: string) {}

  /** Text that is parsed again, as under `sh -c`, counts again. */
  read(source: string, frame: Frame): Outcome {
    this.charactersLeft -= source.length;
    if (this.charactersLeft < 0) this.script.flaw ??= `it is longer than ${MAX_COMMAND_LENGTH} characters`;
    else if (source.includes("\0")) this.script.flaw ??= "it holds a NUL character";
    else if (isHopelesslyNested(source)) this.script.flaw ??= TOO_DEEP;
    else {
      const outcome = this.visit(parse(source), { ...frame, source });
      if (!this.isPastLimits(frame)) return outcome;
    }
    return unmoved(frame);
  }

  private visit(node: SyntaxNode, frame: Frame): Outcome {
    if (this.isPastLimits(frame)) return unmoved(frame);
    this.noteHazards(node);
    this.notePhrase(node, frame);
    switch (node.type) {
      case "Script":
        this.script.flaw ??= node.errors?.[0]?.message;
        return this.visitChildren(node, { ...frame, source: node.source ?? frame.source });
      case "Command":
        this.visitChildren(node, frame);
        return this.visitCommand(node, frame);
      case "AndOr":
        return this.visitList(node, frame);
      case "Redirect":
        this.noteRedirect(node, frame);
        return this.visitChildren(node, frame);
      case "Subshell":
      case "CommandExpansion":
      case "ProcessSubstitution":
      case "ArithmeticCommandExpansion":
      case "ArithmeticExpansion":
      case "ParameterExpansion": {
        // The line asks already, and each further level would be parsed anew.
        if (this.script.flaw) return unmoved(frame);
        const outcome = this.visitChildren(node, { ...frame, depth: frame.depth + 1 });
        // `${ command; }` runs in the shell itself.
        return node.type === "CommandExpansion" && node.text.startsWith("${") ? outcome : unmoved(frame);
      }
      case "For":
      case "ArithmeticFor":
      case "Select":
      case "While":
      case "Function":
        return this.visitRepeated(node, frame);
      default:
        return this.visitChildren(node, frame);
    }
  }

  private isPastLimits({ depth }: Frame): boolean {
    const { script } = this;
    if (depth > MAX_NESTING) script.flaw ??= TOO_DEEP;
    const isTooLong = script.invocations.length + script.redirections.length > MAX_PARTS;
    if (isTooLong) script.flaw ??= `it has more than ${MAX_PARTS} parts`;
    return isTooLong || depth > MAX_NESTING;
  }

  private visitChildren(node: SyntaxNode, frame: Frame): Outcome {
    let current = frame;
    forEachChild(node, (child) => {
      const { always } = this.visit(child, current);
      if (always !== current.folders) current = { ...frame, folders: always };
    });
    return unmoved(current);
  }

  private visitList(node: AndOr, frame: Frame): Outcome {
    let soFar = unmoved(frame);
    for (const [index, command] of node.commands.entries()) {
      const isFallback = node.operators[index - 1] === "||";
      const next = this.visit(command, { ...frame, folders: isFallback ? soFar.always : soFar.onSuccess });
      const onSuccess = isFallback ? either(soFar.onSuccess, next.onSuccess) : next.onSuccess;
      soFar = { onSuccess, always: either(soFar.always, next.always) };
    }
    return soFar;
  }

  /** A body that changes folder starts its next round somewhere else. */
  private visitRepeated(node: SyntaxNode, frame: Frame): Outcome {
    const { invocations, redirections } = this.script;
    const [firstInvocation, firstRedirection] = [invocations.length, redirections.length];
    const { always } = this.visitChildren(node, frame);
    if (always.every((folder) => frame.folders.includes(folder))) return unmoved(frame);
    const folders = either(always, [undefined]);
    for (const part of [...invocations.slice(firstInvocation), ...redirections.slice(firstRedirection)]) {
      part.folders = either(part.folders, folders);
    }
    return { onSuccess: folders, always: folders };
  }

  private visitCommand(node: Command, frame: Frame): Outcome {
    const assignments = node.prefix.filter((item) => item.type === "Assignment");
    if (!node.name) {
      for (const { name } of assignments) this.noteVariable(name);
      return unmoved(frame);
    }
    const { folders, isInner } = frame;
    const words = [node.name, ...node.args].flatMap((word) => this.wordsOf(word));
    const lead = assignments.map(({ text }) => plainWord(text));
    const setsUnsafeVariable = assignments.some(({ name }) => !isSafeVariable(name));
    return this.invoke({ words, lead, setsUnsafeVariable, folders, isInner }, node, frame);
  }

  private wordsOf(typed: CommandArgument): Word[] {
    const words = this.wordsLeft < 0 ? [] : readWords(typed, this.userHome);
    this.wordsLeft -= words.length;
    if (this.wordsLeft < 0) this.script.flaw ??= `it has more than ${MAX_WORDS} words`;
    return words;
  }

  private invoke(invocation: Invocation, node: Command, frame: Frame): Outcome {
    const { words, lead, folders } = invocation;
    if (words.length === 0 || this.isPastLimits(frame)) return unmoved(frame);
    const { commands = [], scripts = [], readsScript, isTransparent, changesFolder } = unwrap(words) ?? {};
    const deeper = { ...frame, depth: frame.depth + 1 };
    this.script.invocations.push(isTransparent ? { ...invocation, isInner: true } : invocation);
    if (isTransparent && commands[0]) {
      const wrapper = words.slice(0, words.indexOf(commands[0][0] as Word));
      return this.invoke({ ...invocation, words: commands[0], lead: [...lead, ...wrapper] }, node, deeper);
    }
    const inner = { ...deeper, isInner: true, folders: changesFolder ? either(folders, [undefined]) : folders };
    for (const command of commands) {
      this.invoke({ ...invocation, words: command, lead: [], isInner: true, folders: inner.folders }, node, inner);
    }
    let onSuccess = foldersAfter(words, folders, this.userHome);
    for (const text of readsScript ? [standardInput(node)] : scripts) {
      if (isComputed(text)) this.noteHazard(`${programOf(words)} runs text that is not known yet`, true);
      const { always } = this.read(text.value, inner);
      if (programOf(words) === "eval") onSuccess = always;
    }
    return { onSuccess, always: either(folders, onSuccess) };
  }

  private noteRedirect({ operator, target: typed }: Redirect, { folders, isInner }: Frame): void {
    for (const target of typed ? this.wordsOf(typed) : []) {
      const namesDescriptor = operator.endsWith("&") && /^(\d+-?|-)$/.test(target.value);
      if (!namesDescriptor) this.script.redirections.push({ target, writes: operator.includes(">"), folders, isInner });
    }
  }

  private notePhrase(node: SyntaxNode, { source }: Frame): void {
    const { phrases } = this.script;
    if (node.type === "AndOr" || (node.type === "Command" && node.redirects.length > 0)) {
      phrases.push(source.slice(node.pos, node.end));
    } else if (node.type === "Pipeline" && node.commands.length <= MAX_PARTS) {
      const stages = node.commands.map((stage) => source.slice(stage.pos, stage.end));
      phrases.push(stages.join(" | "), ...stages.slice(1).map((stage, at) => `${stages[at]} | ${stage}`));
    }
  }

  private noteHazards(node: SyntaxNode): void {
    const variable = variableSetBy(node);
    if (variable !== undefined) this.noteVariable(variable);
    if (node.type === "Function") this.noteHazard(`it defines the function ${node.name.value}`, false);
    if (evaluatesValue(node)) this.noteHazard("it evaluates a value as an expression, which can run commands", false);
  }

  private noteVariable(name: string): void {
    if (!isScriptVariable(name)) this.noteHazard(`it sets ${name}, which can change what later commands do`, false);
  }

  private noteHazard(description: string, hidesCommands: boolean): void {
    this.script.hazards.push({ description, hidesCommands });
  }
}

/** The text that a here-document or here-string feeds to a command. */
function standardInput({ redirects }: Command): Word {
  const input = redirects.findLast(({ operator, descriptor }) => operator.startsWith("<") && !descriptor);
  if (input?.type === "HereString" && input.target) return readWords(input.target, "")[0] ?? UNKNOWN_WORD;
  if (input?.type !== "HereDoc") return UNKNOWN_WORD;
  const isLiteral = input.delimiter?.quoted || !/[$`\\]/.test(input.body.text);
  return { ...plainWord(input.body.text), knownStart: isLiteral ? undefined : "" };
}
