import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { call, respond } from "./shop.js";
import { eventually, inChromium, servedShop } from "./support.js";

/** Another site, on another port of this host, that notes what it is sent. */
async function neighbour() {
  const received = [];
  const server = createServer((request, response) => {
    received.push({ url: request.url, ...request.headers });
    response.setHeader("Content-Type", "text/html").end("<title>Neighbour</title><link rel=icon href=data:,>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close().closeAllConnections());
  return { received, address: `http://127.0.0.1:${server.address().port}` };
}

const markupFor = (address) => `<img src="${address}/tag" onerror="window.ran=1"><script>window.ran=1</script>

<code><img src=${address}/in-code onerror=window.ran=1 </code> ![picture](${address}/image) [script](javascript:window.ran=1)
[quote](${address}/"onmouseover="window.ran=1) [site](${address}/link) <style>@import "${address}/style";</style>

\`\`\`html"><b
<iframe src="${address}/frame"></iframe>
\`\`\``;

inChromium("the guards in Chromium", (open) => {
  test("stored text stays text everywhere, even without the policy, and so it does in an export", async () => {
    const { received, address } = await neighbour();
    const { url, origin, project, home, write, belay, path } = await servedShop();
    const markup = markupFor(address);
    const name = `"><img src=x onerror="window.ran=1">`;
    const session = await project.startSession();
    await session.prompt(markup);
    await session.append({
      type: "assistant",
      uuid: name,
      message: { role: "assistant", model: name, content: markup },
    });
    await respond(
      session,
      { type: "thinking", thinking: markup },
      { type: name },
      { type: "image", source: { type: "url", url: address } },
    );
    await respond(session, { type: "image", source: { media_type: "image/png", data: name } });
    await call(session, name, { [name]: markup }, markup, { work: () => write({ [`${name}.html`]: markup }) });
    await call(session, "TodoWrite", { todos: [{ content: markup, status: name }] }, markup);
    await call(session, "Edit", { file_path: name, old_string: name, new_string: markup }, markup);
    await home.state.setPlan(session.id, markup);
    await session.rename(name);
    await session.close();
    expect(belay(["export", session.id, "--format", "html", "--no-redact", "--out", path("out.html")]).status).toBe(0);

    const page = await open(url, { bypassCSP: true });
    async function expectOnlyText(selector) {
      await page.locator(selector).first().waitFor();
      expect(await page.locator("body").innerText()).toContain("onerror=");
      expect(
        await page
          .locator("body :is(script, img, iframe, style, [onerror], [onmouseover], [href^=javascript])")
          .count(),
      ).toBe(0);
      expect(await page.evaluate(() => window.ran)).toBeUndefined();
    }
    await expectOnlyText(".sessions");
    await page.goto(`${origin}/#/changes/${session.id}`);
    await expectOnlyText(".diff");
    await page.goto(`${origin}/#/session/${session.id}`);
    await expectOnlyText(".turn-bar a");
    await page.keyboard.type("/onerror");
    await expectOnlyText("#hits a");
    expect(page.requested.filter((request) => !request.url().startsWith(origin))).toEqual([]);
    await page.goto(`file://${path("out.html")}`);
    await expectOnlyText("article");
    expect(received).toEqual([]);
  });

  test("the policy stops markup that got into the page anyway", async () => {
    const { received, address } = await neighbour();
    const page = await open((await servedShop()).url);
    await page.evaluate((source) => {
      window.blocked = new Set();
      document.addEventListener("securitypolicyviolation", (event) => window.blocked.add(event.effectiveDirective));
      document.body.insertAdjacentHTML("beforeend", `<img src="${source}" onerror="window.ran=1">`);
    }, address);
    await eventually(() => page.evaluate(() => [...window.blocked].sort())).toEqual(["img-src", "script-src-attr"]);
    expect([await page.evaluate(() => window.ran), received]).toEqual([undefined, []]);
  });

  test("a site on another port gets no token, referrer or cookie, and cannot use the viewer", async () => {
    const { received, address } = await neighbour();
    const { url, origin, token, home, shop } = await servedShop();
    await respond(await home.resumeSession(shop.id), `See [the site](${address}/link).`);
    const page = await open(`${url}#/session/${shop.id}`);
    const [other] = await Promise.all([
      page.context().waitForEvent("page"),
      page.getByRole("link", { name: "the site" }).click(),
    ]);
    await other.waitForURL(`${address}/link`);
    expect(received).toHaveLength(1);
    expect(Object.keys(received[0]).filter((name) => /referer|cookie|authorization/.test(name))).toEqual([]);
    expect(await other.evaluate(() => [window.opener, localStorage.length, document.referrer])).toEqual([null, 0, ""]);
    const read = ([from, secret]) =>
      fetch(`${from}/api/sessions`, { headers: { Authorization: `Bearer ${secret}` } }).then(
        () => "read",
        () => "refused",
      );
    expect(await other.evaluate(read, [origin, token])).toBe("refused");
    expect(await page.evaluate(read, [origin, token])).toBe("read");
  });

  test("a browser without the token is told so", async () => {
    const { origin, shop } = await servedShop();
    const page = await open(`${origin}/#/session/${shop.id}`);
    await page.getByText("This page needs its token").waitFor();
    expect(await page.content()).not.toContain("cart");
  });
});
