const COMMON_WORDS = `the value data file error result name to test config path index type of user request
  item list node state is response options buffer stream and handler context session token cache in parse
  build update create read write check server client query event message module string number`.split(/\s+/);
const SYLLABLES = `ba con de ex fi gen han in jo ker lo man net or par que re ser tor un ver wor al ed ing
  ly ment tion sta tra pro mod lib sys map set get col row ref`.split(/\s+/);
const NON_ASCII = ["naïve", "größe", "café", "ошибка", "файл", "設定", "数据库", "テスト", "오류", "→", "✓", "🚀"];

/** Prose and source code from a made-up vocabulary whose words are as unevenly used as real ones. */
export class Text {
  constructor(random) {
    this.random = random;
    const words = new Set(COMMON_WORDS);
    while (words.size < 50_000) {
      words.add(Array.from({ length: random.int(2, 4) }, () => random.pick(SYLLABLES)).join(""));
    }
    this.words = [...words];
  }

  word() {
    return this.words[this.random.zipf(this.words.length)];
  }

  identifier() {
    if (this.random.chance(0.8)) return this.word();
    const second = this.words[this.random.zipf(200)];
    return this.words[this.random.zipf(2000)] + second[0].toUpperCase() + second.slice(1);
  }

  prose(length) {
    let out = this.word();
    while (out.length < length) {
      out += this.random.chance(0.08) ? ". " : " ";
      out += this.random.chance(0.004) ? this.random.pick(NON_ASCII) : this.word();
    }
    return out;
  }

  codeLine() {
    const id = () => this.identifier();
    switch (this.random.int(0, 7)) {
      case 0:
        return `import { ${id()} } from "./${this.word()}.js";`;
      case 1:
        return `export function ${id()}(${id()}: string, ${id()} = ${this.random.int(0, 999)}) {`;
      case 2:
        return `  const ${id()} = await ${id()}.${id()}(${id()});`;
      case 3:
        return `  if (!${id()}) throw new Error("${this.prose(24)}");`;
      case 4:
        return `  // ${this.prose(50)}`;
      case 5:
        return `    ${id()}.${id()} = ${id()}[${this.random.int(0, 9)}];`;
      case 6:
        return `  return ${id()};`;
      default:
        return "}";
    }
  }

  code(length) {
    let out = "";
    while (out.length < length) out += `${this.codeLine()}\n`;
    return out;
  }
}
