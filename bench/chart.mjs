// node bench/chart.mjs: draws docs/benchmarks.svg from the rows of docs/benchmarks.md that have a target.
import { readFileSync, writeFileSync } from "node:fs";

const docs = new URL("../docs/", import.meta.url);
const rows = readFileSync(new URL("benchmarks.md", docs), "utf8")
  .split("\n")
  .map((line) => line.split("|").map((cell) => cell.trim().replaceAll("`", "")))
  .filter((cells) => /^[\d.]+x$/.test(cells[4]) && /^[\d.]+x/.test(cells[5]))
  .map(([, job, , peer, ratio, target]) => ({
    label: `${job}, against ${peer.replace(/:.*/, "")}`,
    ratio: Number.parseFloat(ratio),
    target: Number.parseFloat(target),
  }));

const [WIDTH, LEFT, TOP, ROW] = [1000, 540, 44, 22];
const bottom = TOP + rows.length * ROW;
const x = (ratio) => Math.round(LEFT + ((Math.log10(ratio) + 0.7) / 2.8) * (WIDTH - LEFT - 40));
const text = (left, top, content, anchor) => `<text x="${left}" y="${top}" text-anchor="${anchor}">${content}</text>`;

const grid = [0.3, 1, 3, 10, 30, 100].map(
  (tick) =>
    `<path d="M${x(tick)} ${TOP}V${bottom}" stroke="${tick === 1 ? "#555" : "#ddd"}"/>${text(x(tick), bottom + 16, `${tick}x`, "middle")}`,
);
const bars = rows.map(({ label, ratio, target }, index) => {
  const top = TOP + index * ROW;
  const [from, to] = [x(1), x(ratio)].sort((a, b) => a - b);
  return [
    text(LEFT - 10, top + 15, label, "end"),
    `<rect x="${from}" y="${top + 4}" width="${Math.max(to - from, 2)}" height="14" fill="${ratio >= target ? "#0f766e" : "#d97706"}"/>`,
    `<path d="M${x(target)} ${top + 1}v20" stroke="#111" stroke-width="2"/>`,
  ].join("");
});
const title = "How many times faster than the peer. The mark is the target; orange misses it.";
writeFileSync(
  new URL("benchmarks.svg", docs),
  `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${WIDTH} ${bottom + 28}" font-family="sans-serif" font-size="12">
<title>${title}</title><rect width="100%" height="100%" fill="#fff"/>${text(WIDTH / 2, 24, title, "middle")}
${[...grid, ...bars].join("\n")}
</svg>
`,
);
