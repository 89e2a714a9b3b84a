import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { brotliCompressSync, brotliDecompressSync, constants } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { BelayError } from "../../src/errors.js";
import { exportSession, importFrom } from "../../src/exchange/index.js";
import { openHome } from "../../src/index.js";
import { snapshot } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

/** A real bundle, taken apart into `{header, body}`. A transcript's body is its list of records. */
async function sample() {
  const box = await started({ a: "0\n" });
  const out = join(box.base, "bundle");
  await box.turn("echo 1 > a; ln -s a link");
  await box.session.rewind();
  await box.session.prompt("Edit");
  await box.session.step(() => box.write({ a: "2\n" }), { paths: ["a"] });
  await (await box.session.startSubagent()).prompt("Help");
  await box.session.saveToolResult("output");
  await box.home.state.setTodos(box.session.id, [{ content: "Do" }]);
  await exportSession(box.home, box.session.id, { format: "bundle", out });
  const bytes = fs.readFileSync(out);
  const parts = [];
  for (let at = bytes.indexOf("\n") + 1; at < bytes.length; ) {
    const end = bytes.indexOf("\n", at) + 1;
    const { size, stored, ...header } = JSON.parse(bytes.toString("utf8", at, end));
    at = end + stored;
    const text = size ? brotliDecompressSync(bytes.subarray(end, at)).toString() : "";
    parts.push({
      header,
      body: header.part === "records" ? JSON.parse(`[${text.trim().replaceAll("\n", ",")}]`) : text,
    });
  }
  return { bytes, parts: parts.slice(0, -1) };
}

/** A bundle with a right checksum, whatever it says. */
function assemble(parts) {
  const pieces = parts.flatMap(({ header, body }) => {
    const text = Array.isArray(body) ? body.map((one) => `${JSON.stringify(one)}\n`).join("") : String(body);
    const packed = text ? brotliCompressSync(text, { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } }) : Buffer.of();
    return [
      Buffer.from(`${JSON.stringify({ size: Buffer.byteLength(text), stored: packed.length, ...header })}\n`),
      packed,
    ];
  });
  const bytes = Buffer.concat([Buffer.from("belay-bundle 1\n"), ...pieces]);
  const digest = createHash("sha256").update(bytes).digest("hex");
  return Buffer.concat([bytes, Buffer.from(`${JSON.stringify({ part: "end", digest, size: 0, stored: 0 })}\n`)]);
}

/** Imports into a new home, twice, and previews a rewind. Returns the error, which must be one of Belay's own. */
function importer() {
  const box = sandbox({ a: "2\n" });
  const file = join(box.base, "bundle");
  const outside = () => snapshot(box.base, { skip: ["home", "bundle"] });
  const before = outside();
  return async (bytes) => {
    fs.rmSync(box.dir, { recursive: true, force: true });
    fs.writeFileSync(file, bytes);
    const home = await openHome({ dir: box.dir, userHome: box.userHome });
    const attempt = async () => {
      await importFrom(home, file, { project: box.root });
      const [{ id }] = (await importFrom(home, file, { project: box.root })).sessions;
      const session = await home.resumeSession(id);
      await session.rewind({ dryRun: true, to: (await session.turns())[0]?.uuid });
    };
    const error = await attempt().catch((thrown) => thrown);
    await home.close();
    if (error && !(error instanceof BelayError)) throw error;
    expect(outside()).toEqual(before);
    return { error, hasProjects: fs.existsSync(join(box.dir, "projects")) };
  };
}

test("a bundle that is cut or changed anywhere is refused before anything is written", async () => {
  const { bytes } = await sample();
  const attempt = importer();
  const change = fc.record({
    at: fc.nat(bytes.length - 1),
    flip: fc.integer({ min: 1, max: 255 }),
    isCut: fc.boolean(),
  });
  const property = fc.asyncProperty(change, async ({ at, flip, isCut }) => {
    const changed = Buffer.from(isCut ? bytes.subarray(0, at) : bytes);
    changed[at] ^= flip;
    expect(await attempt(changed)).toEqual({ error: expect.any(BelayError), hasProjects: false });
  });
  await fc.assert(property, { numRuns: 200 });
});

test("a bundle with a right checksum and any value in any field never crashes or writes outside the home", async () => {
  const { parts } = await sample();
  const attempt = importer();
  expect((await attempt(assemble(parts))).error).toBeUndefined();
  const placesIn = (value) =>
    Object.keys(value).flatMap((key) => [
      [value, key],
      ...(value[key] && typeof value[key] === "object" ? placesIn(value[key]) : []),
    ]);
  const odd = ["../../../shop/x", "../../../../shop/a", "..", "", "a\0", "__proto__", "x".repeat(5000), "plan", "end"];
  const value = fc.oneof(
    fc.constantFrom(...odd, null, undefined, -1, 2 ** 40, [null], { toString: 1 }),
    fc.jsonValue(),
  );
  const changes = fc.array(fc.record({ place: fc.nat(), isHeader: fc.boolean(), value }), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.asyncProperty(changes, async (list) => {
    const changed = structuredClone(parts);
    const inHeaders = changed.flatMap(({ header }) => placesIn(header));
    const inRecords = changed.flatMap(({ body }) => (Array.isArray(body) ? placesIn(body) : []));
    for (const { place, isHeader, value } of list) {
      const places = isHeader && list.length === 1 ? inHeaders : inRecords;
      const [holder, key] = places[place % places.length];
      holder[key] = value;
    }
    await attempt(assemble(changed));
  });
  await fc.assert(property, { numRuns: Number(process.env.BELAY_TEST_RUNS ?? 120) });
});

test("sizes past the limits, false sizes, false hashes and newer formats are refused", async () => {
  const { bytes, parts } = await sample();
  const attempt = importer();
  const codeWith = async (...more) => (await attempt(assemble([...parts, ...more]))).error?.code;
  const content = (size, body = "x") => ({ header: { part: "content", hash: "0".repeat(64), size }, body });
  expect(await codeWith(content(2 ** 31))).toBe("LIMIT_EXCEEDED");
  expect(await codeWith(...Array(33).fill(content(2 ** 30)))).toBe("LIMIT_EXCEEDED");
  expect(await codeWith(content(10, "x".repeat(1e7)))).toBe("DAMAGED");
  expect(await codeWith(content(1))).toBe("DAMAGED");
  const deep = `{"type":"user","cwd":${JSON.stringify(parts[0].header.root)},"a":${"[".repeat(1e5)}${"]".repeat(1e5)}}\n`;
  expect(await codeWith({ header: { part: "records" }, body: deep })).toBe("LIMIT_EXCEEDED");
  expect((await attempt(Buffer.concat([Buffer.from("belay-bundle 2"), bytes.subarray(14)]))).error.code).toBe(
    "NEWER_FORMAT",
  );
});
