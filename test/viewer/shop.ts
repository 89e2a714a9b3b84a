// A small project with a session that has a bit of everything, for tests and screenshots.
import fs from "node:fs";

const CART = `import { priceOf } from "./prices";

export interface Line {
  sku: string;
  quantity: number;
}

export function total(lines: Line[]): number {
  let sum = 0;
  for (const line of lines) sum += priceOf(line.sku) * line.quantity;
  return sum;
}
`;
const OLD_SUM = "  let sum = 0;\n  for (const line of lines) sum += priceOf(line.sku) * line.quantity;\n  return sum;";
const NEW_SUM =
  "  const cents = lines.map((line) => toCents(priceOf(line.sku)) * line.quantity);\n  return cents.reduce((a, b) => a + b, 0) / 100;";
const MONEY =
  "/** Prices are added as whole cents. */\nexport const toCents = (price: number): number => Math.round(price * 100);\n";
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
export const FILES = {
  "src/cart.ts": CART,
  "src/legacy-total.js": "exports.total = () => 0;\n",
  "README.md": "# Shop\n",
};

let responses = 0;

export function respond(conversation, ...content) {
  const usage = { input_tokens: 1000, output_tokens: 200, cache_read_input_tokens: 9000 };
  const blocks = content.map((block) => (typeof block === "string" ? { type: "text", text: block } : block));
  const message = { role: "assistant", id: `msg_${++responses}`, model: "claude-sonnet-4-5", usage, content: blocks };
  return conversation.append({ type: "assistant", message });
}

export async function call(session, name, input, content, { work = undefined, isError = false, before = [] } = {}) {
  const id = `call_${responses}`;
  await respond(session, ...before, { type: "tool_use", id, name, input });
  if (work) await session.step(work);
  const result = { type: "tool_result", tool_use_id: id, content, is_error: isError };
  return session.append({ type: "user", message: { role: "user", content: [result] } });
}

/** Records the session in a project that holds `FILES`, and closes it. */
export async function recordShop(home, project) {
  const session = await project.startSession();
  const write = (path, text) => fs.writeFileSync(`${project.path}/${path}`, text);
  const first = await session.prompt("Why is the cart total sometimes off by a cent?");
  const helper = await session.startSubagent();
  await helper.prompt("Find every place that adds prices");
  const report = await respond(helper, "Only `total` and the legacy module add prices.");
  const thinking = { type: "thinking", thinking: "Probably floating point. Find where prices are added first." };
  await call(
    session,
    "Task",
    { description: "Find every place that adds prices" },
    `Two places.\n\nagentId: ${helper.id}`,
    { before: [thinking] },
  );
  const failure = await call(
    session,
    "Bash",
    { command: "npm test -- cart" },
    "FAIL cart.test.ts\n  expected 0.3, got 0.30000000000000004",
    { isError: true },
  );
  await respond(
    session,
    "`total` adds **floating-point** prices, so errors pile up:\n\n```ts\nconst sum = 0.1 + 0.2; // 0.30000000000000004\n```",
  );

  const second = await session.prompt("Add them as whole cents, and drop the legacy module");
  await call(session, "Write", { file_path: "src/money.ts", content: MONEY }, "Created src/money.ts", {
    work: () => write("src/money.ts", MONEY),
  });
  await call(
    session,
    "Edit",
    { file_path: "src/cart.ts", old_string: OLD_SUM, new_string: NEW_SUM },
    "Edited src/cart.ts",
    {
      work: () => write("src/cart.ts", `import { toCents } from "./money";\n${CART.replace(OLD_SUM, NEW_SUM)}`),
    },
  );
  await call(session, "Bash", { command: "rm src/legacy-total.js && npm test" }, "12 tests passed", {
    work: () => fs.rmSync(`${project.path}/src/legacy-total.js`),
  });
  await respond(session, "The total is now exact, and all 12 tests pass.");
  await session.rename("Fix the rounding of cart totals");
  await home.state.setTodos(session.id, [
    { content: "Reproduce the wrong total", status: "completed" },
    { content: "Add prices as whole cents", status: "in_progress" },
    { content: "Check the invoices too" },
  ]);
  await home.state.setPlan(
    session.id,
    "# Exact totals\n\n1. Convert prices with `toCents`\n2. Divide once, at the end\n",
  );
  await session.close();
  return { id: session.id, file: session.file, first, second, failure, report, agent: helper.id };
}
