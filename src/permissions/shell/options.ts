import { isComputed, plainWord, type Word } from "./word.js";

/** Option names separated by spaces, such as "-o --output". */
export type OptionNames = string;

/** A command's arguments, split into options and operands as getopt would. */
export class Arguments {
  readonly operands: Word[] = [];
  readonly options: { name: string; value?: Word }[] = [];
  readonly startsWithOperand: boolean;

  /** `valued` are the options that take a value. A wrapper's options end at its first operand. */
  constructor(words: Word[], valued: OptionNames = "", endsAtOperand = false) {
    const takesValue = valued.split(" ");
    this.startsWithOperand = words[0]?.value.startsWith("-") === false;
    let hasEnded = false;
    const rest = words.values();
    for (const word of rest) {
      const { value } = word;
      if (hasEnded || value === "-" || !value.startsWith("-")) {
        this.operands.push(word);
        hasEnded ||= endsAtOperand;
      } else if (value === "--") {
        hasEnded = true;
      } else if (value.startsWith("--")) {
        const [name = ""] = value.split("=", 1);
        if (name !== value) this.options.push({ name, value: tailOf(word, name.length + 1) });
        else this.options.push({ name, value: takesValue.includes(name) ? rest.next().value : undefined });
      } else {
        for (let at = 1; at < value.length; at++) {
          const name = `-${value[at]}`;
          if (takesValue.includes(name)) {
            this.options.push({ name, value: at + 1 < value.length ? tailOf(word, at + 1) : rest.next().value });
            break;
          }
          this.options.push({ name });
        }
      }
    }
  }

  has(names: OptionNames | undefined): boolean {
    return this.named(names).length > 0;
  }

  valuesOf(names: OptionNames | undefined): Word[] {
    return this.named(names).flatMap(({ value }) => value ?? []);
  }

  /** Programs take any start of a long option for the whole: `--out` is `--output`. */
  private named(names: OptionNames | undefined): Arguments["options"] {
    const wanted = names?.split(" ") ?? [];
    return this.options.filter(({ name }) =>
      name.startsWith("--") ? wanted.some((full) => full.startsWith(name)) : wanted.includes(name),
    );
  }
}

/** The value in a word such as `--file=a.txt`. */
export function tailOf(word: Word, start: number): Word {
  const tail = plainWord(word.value.slice(start));
  if (isComputed(word)) return { ...tail, knownStart: "", path: undefined };
  return word.glob || tail.value.startsWith("~") ? { ...tail, path: undefined } : tail;
}
