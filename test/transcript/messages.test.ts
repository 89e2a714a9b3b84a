import fc from "fast-check";
import { expect, test } from "vitest";
import { truncate } from "../../src/text.js";
import { toMessages } from "../../src/transcript/messages.js";
import { expectSendable } from "../support/sessions.js";

const user = (content) => ({ type: "user", message: { role: "user", content } });
const assistant = (content, id) => ({ type: "assistant", message: { role: "assistant", content, id } });
const call = (id) => ({ type: "tool_use", id, name: "Bash", input: {} });
const result = (id) => ({ type: "tool_result", tool_use_id: id, content: "ok" });

test("a call that a crash cut off stays visible and gets an unknown outcome", () => {
  const messages = toMessages([user("go"), assistant([call("t1"), call("t2")]), user([result("t1")]), user("again")]);
  expectSendable(messages);
  expect(messages[1].content).toEqual([call("t1"), call("t2")]);
  expect(messages[2].content).toMatchObject([
    result("t1"),
    { tool_use_id: "t2", is_error: true, content: expect.stringMatching(/outcome unknown/i) },
  ]);
  expect(messages[3]).toEqual({ role: "user", content: "again" });
});

test("the lines of one response become one message, with signatures and unknown fields kept", () => {
  const thinking = { type: "thinking", thinking: "hm", signature: "sig", extra: 1 };
  const records = [
    user("go"),
    assistant([thinking], "a"),
    assistant([call("t1")], "a"),
    user([result("t1")]),
    assistant([call("t2")], "a"),
    user([result("t2")]),
  ];
  expect(toMessages(records).slice(1)).toEqual([
    { role: "assistant", content: [thinking, call("t1"), call("t2")] },
    { role: "user", content: [result("t1"), result("t2")] },
  ]);
});

test("half an emoji is neither made nor sent", () => {
  expect(truncate("abc🙂", 4)).toBe("abc");
  const messages = toMessages([user("cut \ud83d"), assistant([{ ...call("t"), input: { "k\ud83d": ["\udc00"] } }])]);
  expect(messages[0].content).toBe("cut \ufffd");
  expect(messages[1].content[0].input).toEqual({ "k\ufffd": ["\ufffd"] });
});

test("any sequence of records gives a request that the API accepts", () => {
  const id = fc.constantFrom("a", "b", "c");
  const text = fc.constantFrom("", " ", "hi", "\ud83d").map((value) => ({ type: "text", text: value }));
  const record = fc.oneof(
    fc.array(fc.oneof(text, id.map(result)), { maxLength: 3 }).map(user),
    fc.constantFrom("", "hello").map(user),
    fc
      .tuple(
        fc.array(fc.oneof(text, id.map(call), fc.constant({ type: "thinking", thinking: "x", signature: "s" })), {
          maxLength: 3,
        }),
        fc.option(id, { nil: undefined }),
      )
      .map(([content, response]) => assistant(content, response)),
  );
  fc.assert(
    fc.property(fc.array(record, { maxLength: 12 }), (records) =>
      expectSendable(toMessages(JSON.parse(JSON.stringify(records)))),
    ),
    { numRuns: 2000 },
  );
});
