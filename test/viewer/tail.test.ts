import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readConversation } from "../../src/transcript/conversation.js";
import { TranscriptTail } from "../../src/transcript/tail.js";
import { scratch } from "../support/sandbox.js";
import { chainOf, jsonLines, record } from "./support.js";

const ids = ({ links }) => links.map(({ id }) => id);
const everything = () => false;

function tailOf(records) {
  const file = join(scratch(), "one.jsonl");
  fs.writeFileSync(file, jsonLines(records));
  return new TranscriptTail(file).refresh();
}

test("reads no further back than it is asked to", async () => {
  const tail = tailOf(["damage", ...chainOf("m", 5000)]);
  const end = await tail.branch(undefined, ({ links }) => links.length >= 10);
  expect(end).toMatchObject({ isWhole: false, damage: [] });
  expect(end.links.length).toBeLessThan(1000);
  expect((await tail.branch(undefined, everything)).damage).toMatchObject([{ offset: 0, reason: "unreadable" }]);
});

test("agrees with a reading of the whole file, wherever the file ended when it was first read", async () => {
  const step = fc.record({ kind: fc.constantFrom("next", "next", "next", "fork", "compact", "lost"), back: fc.nat() });
  const property = fc.asyncProperty(
    fc.array(step, { minLength: 1, maxLength: 60, size: "max" }),
    fc.nat(),
    async (steps, cut) => {
      const lines = steps.map(({ kind, back }, n) => {
        const parent = n === 0 ? null : `m${kind === "fork" ? back % n : n - 1}`;
        const message = record(`m${n}`, parent, "user", "x".repeat(6000));
        if (kind === "lost") return JSON.stringify(message).slice(0, 3000);
        if (kind !== "compact") return message;
        return {
          type: "system",
          subtype: "compact_boundary",
          uuid: `m${n}`,
          parentUuid: null,
          logicalParentUuid: parent,
        };
      });
      const text = jsonLines(lines);
      const tail = tailOf([]);
      for (const piece of [text.slice(0, cut % text.length), text.slice(cut % text.length)]) {
        fs.appendFileSync(tail.file, piece);
        const end = ids(await tail.refresh().branch(undefined, () => true));
        const all = ids(readConversation(tail.file, { full: true }));
        expect(end).toEqual(all.slice(all.length - end.length));
      }
      const [whole, expected] = [await tail.branch(undefined, everything), readConversation(tail.file, { full: true })];
      expect([ids(whole), whole.damage]).toEqual([ids(expected), expected.damage]);
    },
  );
  await fc.assert(property, { numRuns: 150 });
});

test("corrects itself when the active branch is named far from the end", async () => {
  const pointer = { type: "last-prompt", leafUuid: "a3" };
  const tail = tailOf([...chainOf("a", 4), pointer, ...chainOf("b", 3000, "a1")]);
  const stamp = tail.stamp();
  await tail.confirmActive("a3");
  expect(ids(await tail.branch(undefined, () => true))).toEqual(["a0", "a1", "a2", "a3"]);
  expect(tail.stamp()).not.toBe(stamp);
});

test("starts afresh on a file that was replaced", async () => {
  const tail = tailOf(chainOf("a", 2));
  await tail.branch(undefined, everything);
  fs.renameSync(tailOf(chainOf("b", 3)).file, tail.file);
  expect(ids(await tail.refresh().branch(undefined, everything))).toEqual(["b0", "b1", "b2"]);
});
