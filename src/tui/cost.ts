import { plural, type UsageSum } from "../index.js";
import { currentSession, type Place } from "./place.js";
import { paint, pen } from "./theme.js";

export async function showCost(place: Place): Promise<void> {
  const { id } = currentSession(place, "count");
  const { rows, totals } = await place.working(() => place.home.usage({ by: "model", sessionId: id }));
  const lines = rows.flatMap((row) => [
    `  ${pen(row.key, "bold")}  ${costOf(row)} for ${plural(row.responses, "response")}`,
    paint.dim(
      `    tokens: ${row.input} in, ${row.output} out, ${row.cacheCreation} cached, ${row.cacheRead} from the cache`,
    ),
  ]);
  if (rows.length !== 1) lines.push(`  In all: ${costOf(totals)}`);
  if (totals.unpriced.length > 0) lines.push(paint.dim("  The prices setting takes a model's price."));
  place.screen.chat.say(...lines);
}

function costOf({ cost }: UsageSum): string {
  return cost === null ? "no known price" : `$${cost.toFixed(cost < 1 ? 4 : 2)}`;
}
