const BASE62 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/** A seeded generator (sfc32). It has 128 bits of state, so generated ids do not repeat. */
export class Random {
  constructor(seed) {
    this.state = Int32Array.of(0x9e3779b9, 0x243f6a88, 0xb7e15162, seed);
    for (let i = 0; i < 20; i++) this.next();
  }

  next() {
    const s = this.state;
    const t = (s[0] + s[1] + s[3]++) | 0;
    s[0] = s[1] ^ (s[1] >>> 9);
    s[1] = s[2] + (s[2] << 3);
    s[2] = ((s[2] << 21) | (s[2] >>> 11)) + t;
    return (t >>> 0) / 2 ** 32;
  }

  int(min, max) {
    return min + Math.floor(this.next() * (max - min + 1));
  }

  chance(p) {
    return this.next() < p;
  }

  pick(items) {
    return items[this.int(0, items.length - 1)];
  }

  /** An index below n with probability close to 1 / (index + 1). */
  zipf(n) {
    return Math.floor((n + 1) ** this.next()) - 1;
  }

  logNormal(median, sigma, max = Infinity) {
    const normal = Math.sqrt(-2 * Math.log(1 - this.next())) * Math.cos(2 * Math.PI * this.next());
    return Math.min(max, median * Math.exp(sigma * normal));
  }

  chars(length, alphabet = BASE62) {
    let out = "";
    while (out.length < length) out += this.pick(alphabet);
    return out;
  }

  uuid() {
    const hex = (n) => this.chars(n, "0123456789abcdef");
    return `${hex(8)}-${hex(4)}-4${hex(3)}-${this.pick("89ab")}${hex(3)}-${hex(12)}`;
  }
}
