import { expect, test } from "vitest";
import { IS_LONG_RUN, sweepPowerLoss } from "./harness.js";
import { SCENARIOS } from "./scenarios.js";

// The harness is only worth its passes if it can fail.
test.skipIf(process.platform !== "linux")(
  "taking out any one sync is reported as a violation",
  { timeout: 1_800_000 },
  async () => {
    const scenarios = IS_LONG_RUN ? Object.values(SCENARIOS) : [SCENARIOS.settings, SCENARIOS.append];
    const sites = new Map();
    for (const scenario of scenarios) {
      const { syncSites } = await sweepPowerLoss(scenario, { isChosen: () => false });
      for (const site of syncSites) sites.set(site, [...(sites.get(site) ?? []), scenario]);
    }
    const unnoticed = [];
    for (const [withoutSync, reaching] of sites) {
      if (!IS_LONG_RUN && !reaching.includes(SCENARIOS.settings)) continue;
      let isNoticed = false;
      for (const scenario of reaching)
        isNoticed ||= await sweepPowerLoss(scenario, { withoutSync }).then(
          () => false,
          () => true,
        );
      if (!isNoticed) unnoticed.push(withoutSync);
    }
    if (IS_LONG_RUN) console.log(`${sites.size} places that sync, ${unnoticed.length} unnoticed when taken out`);
    expect(unnoticed).toEqual([]);
  },
);
