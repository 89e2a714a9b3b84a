import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { linesBackward, linesForward } from "../../src/disk/lines.js";
import { scratch } from "../support/sandbox.js";
import { answer, expectSendable, linesOf, started, textsOf } from "../support/sessions.js";

/** A closed session of alternating messages "m0", "m1", ..., one a line. */
async function stored(count, text = (index) => `m${index}`) {
  const box = await started();
  for (let index = 0; index < count; index++) {
    await box.session.append(
      index % 2 ? answer(text(index)) : { type: "user", message: { role: "user", content: text(index) } },
    );
  }
  await box.session.close({ summary: false });
  const { file, id } = box.session;
  return { ...box, file, id, lines: linesOf(file), load: () => box.home.readSession(id) };
}

const numbers = (count, ...without) =>
  [...Array(count).keys()].filter((index) => !without.includes(index)).map((index) => `m${index}`);

test("a deleted line is bridged and reported once", async () => {
  const { file, lines, load, project, id } = await stored(10);
  fs.writeFileSync(file, `${lines.toSpliced(5, 1).join("\n")}\n`);
  const { records, damage } = await load();
  expect(textsOf(records)).toEqual(numbers(10, 5));
  expect(damage).toMatchObject([{ file, offset: lines.slice(0, 5).join("\n").length + 1, reason: "missing-parent" }]);
  expect(await (await project.resumeSession(id)).messages()).toHaveLength(9);
});

test("a cut at any byte of the last record loses only that record, and the next append is whole", async () => {
  const { file, lines, load, project, id } = await stored(4, (index) => (index === 3 ? "日本語 🙂" : `m${index}`));
  const whole = fs.readFileSync(file);
  const start = whole.length - Buffer.byteLength(lines[3]) - 1;
  for (let cut = start + 1; cut < whole.length; cut++) {
    fs.writeFileSync(file, whole.subarray(0, cut));
    const intact = cut === whole.length - 1 ? [...numbers(3), "日本語 🙂"] : numbers(3);
    expect((await load()).damage.map(({ reason }) => reason)).toEqual(intact.length === 4 ? [] : ["torn-tail"]);
    const session = await project.resumeSession(id);
    await session.append(answer("next"));
    await session.close({ summary: false });
    expect(textsOf((await load()).records)).toEqual([...intact, "next"]);
    expect(fs.readFileSync(file).subarray(0, cut)).toEqual(whole.subarray(0, cut));
  }
});

test.each([
  ["NULs before a record", (l) => l.with(2, `\0\0\0\0${l[2]}`).join("\n")],
  ["NULs after a record", (l) => l.with(2, `${l[2]}\0\0`).join("\n")],
  ["a fragment before a record", (l) => l.with(2, `{"type":"us${l[2]}`).join("\n")],
  ["a fragment that ends at a colon", (l) => l.with(2, `{"type":"user","message":${l[2]}`).join("\n")],
  ["garbage on both sides", (l) => l.with(2, `{"a":"b${l[2]}{"ty`).join("\n")],
  ["all records on one line", (l) => l.join("")],
  ["CRLF and a byte order mark", (l) => `\ufeff${l.join("\r\n")}\r\n`],
  ["blank and foreign lines", (l) => l.join('\n\nnull\n[1]\n7\n{"type":"unknown"}\n{}\n')],
  ["a repeated line", (l) => [...l, l[1]].join("\n")],
  [
    "a parent cycle",
    (l) => l.with(0, l[0].replace('"parentUuid":null', `"parentUuid":"${JSON.parse(l[3]).uuid}"`)).join("\n"),
  ],
])("every message is read with %s", async (_, spoil) => {
  const { file, lines, load } = await stored(6);
  fs.writeFileSync(file, spoil(lines));
  expect(textsOf((await load()).records)).toEqual(numbers(6));
});

test("a record quoted inside a damaged one is not taken for a message", async () => {
  const { file, lines, load } = await stored(2);
  const quoted = JSON.stringify({
    type: "user",
    uuid: "x",
    parentUuid: null,
    message: { role: "user", content: "quoted" },
  });
  fs.writeFileSync(file, `${lines.join("\n")}\n{"type":"user","toolUseResult":{"rows":[${quoted},{"a`);
  expect(textsOf((await load()).records)).toEqual(numbers(2));
});

test("random damage costs only the records that it touches", async () => {
  const { file, lines, load, project, id } = await stored(12);
  const whole = fs.readFileSync(file);
  const ends = lines.map((_, index) => lines.slice(0, index + 1).join("\n").length);
  const hit = fc.record({
    at: fc.nat(whole.length - 1),
    length: fc.integer({ min: 1, max: 700 }),
    byte: fc.constantFrom(0, 0x0a, 0x22, 0x7b),
  });
  await fc.assert(
    fc.asyncProperty(fc.array(hit, { minLength: 1, maxLength: 3 }), async (hits) => {
      const bytes = Buffer.from(whole);
      for (const { at, length, byte } of hits) bytes.fill(byte, at, Math.min(at + length, bytes.length));
      fs.writeFileSync(file, bytes);
      const intact = numbers(12).filter(
        (_, index) => bytes.toString("latin1", ends[index] - lines[index].length, ends[index]) === lines[index],
      );
      const read = (await load()).records.map((record) => JSON.stringify(record));
      expect(textsOf(read.filter((line) => lines.includes(line)).map((line) => JSON.parse(line)))).toEqual(intact);
      const session = await project.resumeSession(id);
      expectSendable(await session.messages());
      await session.close({ summary: false });
    }),
    { numRuns: 400 },
  );
});

test("a line built to make the salvage search slow is passed over", async () => {
  const { file, lines, load } = await stored(2);
  fs.writeFileSync(
    file,
    `${lines[0]}\n${'{"a":'.repeat(400_000)}${lines[1]}\n${'{"a":'.repeat(200_000)}?${"}".repeat(200_000)}\n`,
  );
  expect(textsOf((await load()).records)).toEqual(numbers(2));
});

test("records without uuids are read in file order, and can be continued and rewound", async () => {
  const { file, project, id, load } = await stored(1);
  const simple = [
    { type: "user", message: { content: "one" } },
    { type: "assistant", message: "two" },
    { type: "user", content: "three" },
  ];
  fs.writeFileSync(file, simple.map((record) => `${JSON.stringify(record)}\n`).join(""));
  const session = await project.resumeSession(id);
  await session.append(answer("four"));
  expect(textsOf(await session.messages())).toEqual(["one", "two", "three", "four"]);
  await session.rewind();
  expect(textsOf(await session.messages())).toEqual(["one", "two"]);
  expect((await load()).damage).toEqual([]);
});

test("lines are the same forwards and backwards, whatever their length", () => {
  const file = `${scratch()}/lines`;
  const length = fc.oneof(fc.nat(5), fc.integer({ min: 65_530, max: 65_540 }), fc.nat(400_000));
  fc.assert(
    fc.property(fc.array(length, { maxLength: 8 }), (lengths) => {
      const text = lengths.map((count, index) => String(index).repeat(count)).join("\n");
      fs.writeFileSync(file, text);
      const fd = fs.openSync(file, "r");
      const read = (lines) =>
        Array.from(lines, ({ bytes, offset, isEnded }) => [bytes.length, bytes[0], offset, isEnded]);
      const forward = read(linesForward(fd, 0, text.length));
      expect(read(linesBackward(fd, text.length)).reverse()).toEqual(forward);
      expect(forward.map(([count]) => count)).toEqual(lengths.filter(Boolean));
      fs.closeSync(fd);
    }),
  );
});
