import { describe, expect, test } from "vitest";
import { IS_LONG_RUN, sweepFaults, sweepPowerLoss } from "./harness.js";
import { SCENARIOS } from "./scenarios.js";

const SEED = Number(process.env.BELAY_TEST_SEED ?? 1);
const oneIn = (count) => (index) => IS_LONG_RUN || index % count === SEED % count;
const report = (text) => IS_LONG_RUN && console.log(text);

describe.skipIf(process.platform !== "linux").each(Object.entries(SCENARIOS))(
  "%s",
  { timeout: 1_800_000 },
  (name, scenario) => {
    test("survives power loss at any disk call", async () => {
      const { states, calls } = await sweepPowerLoss(scenario, { isChosen: oneIn(3) });
      expect(states).toBeGreaterThan(0);
      report(`${name}: ${calls} disk calls, ${states} distinct states after power loss`);
    });

    test.each(["ENOSPC", "EIO", "short"])("survives %s at any disk call", async (fault) => {
      const runs = await sweepFaults(scenario, fault, oneIn(fault === "short" ? 7 : 17));
      expect(runs).toBeGreaterThan(0);
      report(`${name}: ${runs} runs with ${fault}`);
    });
  },
);
