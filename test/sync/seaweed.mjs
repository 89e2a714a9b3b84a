// A real S3 server on 127.0.0.1, and a proxy in front of it. The tests and the benchmark share them.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as s3 from "@aws-sdk/client-s3";

export const hasSeaweed = spawnSync("sh", ["-c", "command -v weed"]).status === 0;
export const WITHOUT_SEAWEED = "SeaweedFS's `weed` is not on PATH (conda-forge has it, as `seaweedfs`)";

const credentials = { accessKeyId: "test-id", secretAccessKey: "test-secret" };
export const AWS_ENV = {
  AWS_ACCESS_KEY_ID: credentials.accessKeyId,
  AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  AWS_EC2_METADATA_DISABLED: "true",
};
process.env.AWS_EC2_METADATA_DISABLED = "true";
process.env.AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED = "true";

/** Below the range that the system hands out, so that no outgoing connection takes one during a restart. */
async function freePorts(count) {
  const ports = new Set();
  while (ports.size < count) {
    const port = 20_000 + Math.floor(Math.random() * 12_000);
    const server = net.createServer().listen(port, "127.0.0.1");
    if (await once(server, "listening").catch(() => false)) ports.add(port);
    await new Promise((done) => server.close(done));
  }
  return [...ports];
}

export async function startSeaweed() {
  const dir = fs.mkdtempSync(join(tmpdir(), "belay-s3-"));
  const ports = await freePorts(8);
  const login = { accessKey: credentials.accessKeyId, secretKey: credentials.secretAccessKey };
  const identity = { name: "test", credentials: [login], actions: ["Admin", "Read", "Write", "List"] };
  fs.writeFileSync(join(dir, "s3.json"), JSON.stringify({ identities: [identity] }));
  const args = [
    ...["server", `-dir=${dir}`, "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"],
    ...["-master.volumeSizeLimitMB=256", "-volume.max=100", "-volume.minFreeSpace=0", "-master.raftHashicorp"],
    ...["-s3", "-s3.ip.bind=127.0.0.1", `-s3.config=${dir}/s3.json`, "-s3.port.iceberg=0"],
    ...[`-s3.localSocket=${dir}/s3.sock`, `-filer.localSocket=${dir}/filer.sock`],
    ...["s3", "master", "volume", "filer"].flatMap((part, at) => [
      `-${part}.port=${ports[2 * at]}`,
      `-${part}.port.grpc=${ports[2 * at + 1]}`,
    ]),
  ];
  const endpoint = `http://127.0.0.1:${ports[0]}`;
  const client = new s3.S3Client({
    endpoint,
    credentials,
    region: "us-east-1",
    forcePathStyle: true,
    defaultsMode: "standard",
    requestChecksumCalculation: "WHEN_REQUIRED",
    maxAttempts: 1,
  });
  const Bucket = "sessions";
  let child;
  const server = {
    endpoint,
    put: (Key, Body) => client.send(new s3.PutObjectCommand({ Bucket, Key, Body })),
    remove: (Key) => client.send(new s3.DeleteObjectCommand({ Bucket, Key })),
    async get(Key) {
      const { Body } = await client.send(new s3.GetObjectCommand({ Bucket, Key }));
      return Buffer.from(await Body.transformToByteArray());
    },
    async keys(Prefix) {
      const keys = [];
      for await (const page of s3.paginateListObjectsV2({ client }, { Bucket, Prefix }))
        keys.push(...(page.Contents ?? []).map(({ Key }) => Key));
      return keys;
    },
    async start() {
      const log = fs.openSync(join(dir, "log"), "a");
      child = spawn("weed", args, {
        cwd: dir,
        env: { PATH: process.env.PATH, HOME: dir },
        stdio: ["ignore", log, log],
      });
      fs.closeSync(log);
      for (const deadline = Date.now() + 100_000; ; await sleep(200)) {
        try {
          await client.send(new s3.CreateBucketCommand({ Bucket })).catch(() => {});
          // Writes stall for a while after the first, as the server sets up its volumes.
          for (const key of ["ready", "set/up"]) await server.put(key, "x".repeat(100_000));
          return void (await server.get("ready"));
        } catch (cause) {
          if (child.exitCode === null && Date.now() < deadline) continue;
          await server.kill();
          throw new Error(`SeaweedFS did not start:\n${fs.readFileSync(join(dir, "log"), "utf8").slice(-2000)}`, {
            cause,
          });
        }
      }
    },
    async kill() {
      if (child.exitCode === null && child.signalCode === null && child.kill("SIGKILL")) await once(child, "exit");
    },
    async stop() {
      await server.kill();
      client.destroy();
      fs.rmSync(dir, { recursive: true, force: true });
      // It puts these in /tmp whatever it is told.
      for (const name of fs.readdirSync("/tmp"))
        if (ports.some((port) => new RegExp(`^seaweedfs-.*-${port}\\.sock$`).test(name))) fs.rmSync(join("/tmp", name));
    },
  };
  await server.start();
  return server;
}

/** Counts what passes. `onRequest` may hold a request up, and `onResponse` its answer; either drops it with "drop". */
export async function startProxy(endpoint) {
  const proxy = { requests: [], bytes: 0, onRequest: () => {}, onResponse: () => {} };
  const count = (chunk) => {
    proxy.bytes += chunk.length;
  };
  const server = http.createServer(async (request, response) => {
    const { method, url, headers } = request;
    proxy.requests.push({ method, url, headers });
    if ((await proxy.onRequest(request)) === "drop") return response.destroy();
    const onward = http.request(endpoint + url, { method, headers, agent: false }, async (answer) => {
      if ((await proxy.onResponse(request)) === "drop") return response.destroy();
      answer.on("data", count).on("error", () => response.destroy());
      answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    onward.on("error", () => response.destroy());
    response.on("close", () => onward.destroy());
    request.on("data", count).pipe(onward);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => server.close().closeAllConnections();
  return Object.assign(proxy, { endpoint: `http://127.0.0.1:${server.address().port}`, close });
}
