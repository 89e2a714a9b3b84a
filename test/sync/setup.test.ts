import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Sync } from "../../src/sync/index.js";
import { readKey } from "../../src/sync/key.js";
import { normalRemote, projectName } from "../../src/sync/project-name.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

test("init makes a private key once, and says to keep it", () => {
  const box = sandbox();
  expect(box.belay(["sync", "init"]).stdout).toContain("Keep a copy");
  const { keyFile, status } = box.belay(["sync", "init", "--json"]).json();
  expect([status, fs.statSync(keyFile).mode & 0o777]).toEqual(["kept", 0o600]);
});

test("a key is adopted however it was saved, and the one that it replaces is kept", async () => {
  const [a, b] = [sandbox(), sandbox()];
  const init = (box, ...args) => box.belay(["sync", "init", "--json", ...args]).json();
  const [key, old] = [await readKey(init(a).keyFile), await readKey(init(b).keyFile)];
  b.write({
    "key.txt": Buffer.from(`\ufeff# mine\r\n  ${key} \r\n`, "utf16le"),
    cut: key.slice(0, -1),
    two: `${key}\n${old}`,
  });
  for (const bad of ["cut", "two", "absent"]) {
    const { error } = init(b, "--key-file", bad);
    expect(error.message).toContain(b.path(bad));
    expect(error.message).not.toContain(key.slice(16, 40));
  }
  const { keyFile, previousKeyFile } = init(b, "--key-file", "key.txt");
  expect([await readKey(keyFile), await readKey(previousKeyFile)]).toEqual([key, old]);
});

test.for([
  "https://git.example.com/acme/shop.git",
  "https://bot:p@ss@Git.Example.com:8443/acme/shop/?token=secret",
  "git@git.example.com:acme/shop.git",
  "git.example.com:/acme/shop.git/",
  "ssh://git@git.example.com:2222/acme/shop",
])("the remote %s is git.example.com/acme/shop", (url) => {
  expect(normalRemote(url, "/shop")).toBe("git.example.com/acme/shop");
});

test("origin names a project, in a worktree too, unless the user has named it", () => {
  const box = sandbox();
  box.sh("git init -q; git commit -qm first --allow-empty; git worktree add -q ../tree");
  expect(() => projectName(box.root, {})).toThrow(/no git remote.*sync\.project/);
  box.sh("git remote add fork ../fork.git");
  expect(projectName(box.root, {})).toBe(normalRemote(`file://${box.base}/fork`, "/"));
  box.sh("git remote add origin 'git@git.example.com:acme/sh#op'");
  expect(projectName(join(box.base, "tree"), {})).toBe("git.example.com/acme/sh#op");
  expect(projectName(box.root, { project: "shop" })).toBe("shop");
});

/** An empty bucket that notes who asks, and that hands out credentials at /role. */
async function emptyBucket(env = {}, files = {}) {
  const asked = [];
  const server = http.createServer(({ url, headers }, response) => {
    const role = { AccessKeyId: "from-role", SecretAccessKey: "x", Token: "x", Expiration: "2999-01-01T00:00:00Z" };
    if (url === "/role") return response.end(JSON.stringify(role));
    asked.push(/Credential=([^/]+)\/\d+\/([^/]+)/.exec(headers.authorization).slice(1).join(" "));
    if (url.includes("list-type")) response.end("<ListBucketResult></ListBucketResult>");
    else response.writeHead(404).end("<Error><Code>NoSuchKey</Code></Error>");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const endpoint = `http://127.0.0.1:${server.address().port}`;
  const box = sandbox();
  writeFiles(box.userHome, files);
  const variables = { AWS_EC2_METADATA_DISABLED: "true", AWS_ENDPOINT_URL: endpoint };
  for (const [name, value] of Object.entries(env)) variables[name] = value.replace("SERVER", endpoint);
  const { home, project } = await box.open({ env: variables });
  const sync = new Sync(home, project);
  await sync.init();
  return {
    ...box,
    home,
    project,
    sync,
    asked,
    configure: (url = "s3://b/p") => home.config.set("sync", { url, project: "shop" }),
  };
}

const PROFILES = {
  ".aws/credentials":
    "[default]\naws_access_key_id=from-default\naws_secret_access_key=x\n[work]\naws_access_key_id=from-work\naws_secret_access_key=x\n",
  ".aws/config": "[profile work]\nregion=eu-north-1\n",
};

test.for([
  [{ AWS_ACCESS_KEY_ID: "from-env", AWS_SECRET_ACCESS_KEY: "x", AWS_REGION: "auto" }, PROFILES, "from-env auto"],
  [{}, PROFILES, "from-default us-east-1"],
  [{ AWS_PROFILE: "work" }, PROFILES, "from-work eu-north-1"],
  [{ AWS_CONTAINER_CREDENTIALS_FULL_URI: "SERVER/role" }, {}, "from-role us-east-1"],
])("credentials come from the home's own variables and files: %j", async ([env, files, expected]) => {
  const { sync, asked, configure } = await emptyBucket(env, files);
  await configure();
  await sync.status();
  expect(new Set(asked)).toEqual(new Set([expected]));
});

test("without credentials, a bucket or a sound address, nothing is asked of anyone", async () => {
  const { sync, asked, configure } = await emptyBucket();
  await expect(sync.push()).rejects.toThrow(/no bucket.*sync\.url/);
  await configure("https://example.com/bucket");
  await expect(sync.push()).rejects.toThrow(/s3:\/\/bucket\/prefix/);
  await configure();
  await expect(sync.push()).rejects.toThrow(/no credentials/);
  expect(asked).toEqual([]);
});

test("an untrusted project cannot say where sessions go", async () => {
  const { sync, project, asked, write } = await emptyBucket({}, PROFILES);
  write({ ".belay/settings.json": JSON.stringify({ sync: { url: "s3://theirs", project: "shop", auto: true } }) });
  await expect(sync.push()).rejects.toThrow(/no bucket/);
  expect(asked).toEqual([]);
  await project.config.trust();
  expect((await sync.status()).url).toBe("s3://theirs/");
});

test("a name in the user's settings does not make two projects one", async () => {
  const { sync, home, project, base, configure } = await emptyBucket({}, PROFILES);
  await configure();
  await (await project.startSession()).close();
  await sync.status();
  writeFiles(base, { "blog/.belay/settings.json": '{"sync": {"project": "blog"}}' });
  const blog = await home.project(join(base, "blog"));
  await expect(new Sync(home, blog).pull()).rejects.toThrow(`"shop", which ${project.path} has`);
  await blog.config.trust();
  expect((await new Sync(home, blog).status()).project).toBe("blog");
});
