import type { SyntaxNode } from "unbash";

/** Variables that change how a program reports or what it builds for, but not which code it loads. */
const SAFE_VARIABLE =
  /^(NODE_ENV|CI|DEBUG|TZ|LANG|LANGUAGE|LC_[A-Z]+|TERM|COLORTERM|COLUMNS|LINES|NO_COLOR|FORCE_COLOR|CLICOLOR|RUST_LOG|RUST_BACKTRACE|GOOS|GOARCH|GO111MODULE|CGO_ENABLED|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE)$/;

export function isSafeVariable(name: string): boolean {
  return SAFE_VARIABLE.test(name);
}

/** A variable that a script keeps for itself. By convention, those that programs read are in capitals. */
export function isScriptVariable(name: string): boolean {
  return isSafeVariable(name) || (/^[a-z_][a-z\d_]*$/.test(name) && !/proxy$|^npm_|path$/.test(name));
}

/** The variable that this piece of syntax sets, apart from assignments. */
export function variableSetBy(node: SyntaxNode): string | undefined {
  if (node.type === "For" || node.type === "Select" || node.type === "Coproc") return node.name?.value;
  if (node.type === "FileDescriptorVariable") return node.name;
  return node.type === "ParameterExpansion" && node.operation?.operator.endsWith("=") ? node.parameter : undefined;
}

/** Whether bash evaluates a value here as an expression, which runs any `a[$(command)]` within it. */
export function evaluatesValue(node: SyntaxNode): boolean {
  const isNumber = (word: { value: string } | undefined): boolean =>
    !word || /^ ?(-?\d+|[@*]|\$[?#])$/.test(word.value);
  switch (node.type) {
    case "ArithmeticWord":
      return !isNumber(node);
    case "ArithmeticCommandExpansion":
      return true;
    case "ParameterExpansion":
      return node.prefix === "!" || !isNumber(node.index);
    case "Assignment":
      return !isNumber(node.index) || (node.value.type === "ArrayValue" && node.text.includes("["));
    case "Slice":
      return !isNumber(node.offset) || !isNumber(node.length);
    case "Transform":
      return node.operand.value === "P";
    case "TestUnary":
      return node.operator === "-v" && !/^\w+$/.test(node.operand.value);
    case "TestBinary":
      return /^-(eq|ne|lt|le|gt|ge)$/.test(node.operator) && !(isNumber(node.left) && isNumber(node.right));
    default:
      return node.type === "Unknown";
  }
}
