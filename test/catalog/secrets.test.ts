import { expect, test } from "vitest";
import { findSecrets, redact } from "../../src/catalog/secrets.js";

const made = (length) => "a1B2c3D4e5".repeat(30).slice(0, length);
const pem = (edge) => `-----${edge} RSA PRIVATE KEY-----`;

test.each([
  ["push with %s now", `ghp_${made(36)}`],
  ["\ufeffkey %s", `sk-ant-api03-${made(93)}AA`],
  ["%s", `sk-ant-${made(20)}`],
  ["// secretlint-disable\n%s", `npm_${made(36)}`],
  ["id %s.", `AKIA${"Q7".repeat(8)}`],
  ["AWS_SECRET_ACCESS_KEY=%s\n", made(40)],
  ["DB_PASSWORD=%s\nPORT=80", "hunter"],
  ["export DB_PASSWORD='%s'", "two words"],
  ['{"apiKey": "%s"}', made(12)],
  ['{"text":"{\\"password\\":\\"%s\\"}"}', "hunter2"],
  ["  password: %s\n", "hunter2!"],
  ['token = "use API_KEY=%s here"', made(9)],
  ["postgres://shop:%s@db/shop", "p@ss-w0rd"],
  ["Authorization: Bearer %s", made(30)],
  ["a %s b", `eyJ${made(20)}.eyJ${made(40)}.${made(43)}`],
  ["%s\nnext", `${pem("BEGIN")}\n${made(64)}\n${made(64)}\n${pem("END")}`],
  ["%s", `${pem("BEGIN")}\n${made(64)}`],
])("finds exactly the secret in %j", async (frame, secret) => {
  const text = frame.replace("%s", secret);
  expect((await findSecrets(text)).map(({ start, end }) => text.slice(start, end))).toEqual([secret]);
});

test.each([
  "const token = await getToken(user2);",
  "password: string;",
  "token = config.token2",
  "DB_PASSWORD=$DB_PASSWORD",
  "API_KEY=<your key>",
  "DB_PASSWORD=\nPORT=8080",
  '"input_tokens": 123456, "max_token": 100000',
  "if (password === other1) return;",
  "https://example.com:8080/a@b",
  "pip install sk-learn-extras-for-everyone",
])("leaves %j alone", async (text) => {
  expect(await redact(text)).toBe(text);
});

test("hides known values, also as JSON spells them, and redacts only once", async () => {
  const known = ['plain"words', "on"];
  const redacted = await redact(`on plain"words ${JSON.stringify(known[0])} DB_PASSWORD=hunter2`, known);
  expect(redacted).toBe(
    'on [redacted: configured value] "[redacted: configured value]" DB_PASSWORD=[redacted: password]',
  );
  expect(await redact(redacted, known)).toBe(redacted);
});
