import { expect, test } from "vitest";
import { expectDecisions, withRules } from "./support.js";

test("wildcards in a command rule", async () => {
  const allow = [
    "Bash(just build)",
    "Bash(go vet *)",
    "Bash(tox:*)",
    "Bash(pytest*)",
    "Bash(helm * staging)",
    "Bash(bc 2\\*3)",
  ];
  const { bash } = await withRules({ allow });
  expectDecisions(bash, {
    allow: [
      "just build",
      " just   'build' ",
      "go vet",
      "go vet ./...",
      "tox",
      "tox -e py",
      "pytest-3",
      "helm up a staging",
      "bc 2*3",
    ],
    ask: [
      "just build all",
      "go vetting",
      "tox:lint",
      "helm up staging now",
      "bc 243",
      "'go vet' x",
      "./go vet",
      "/opt/go vet",
    ],
  });
});

test("every part of a line needs approval", async () => {
  const { bash } = await withRules({ allow: ["Bash(go vet *)"] });
  const lines = (part) => [
    ...["&&", "||", ";", "|", "|&", "&", "\n"].map((operator) => `go vet ${operator} ${part}`),
    `go vet $(${part})`,
    `go vet "a \`${part}\`"`,
    `go vet <(${part})`,
    `go vet \${x:-$(${part})}`,
    `go vet <<END\n$(${part})\nEND`,
    `go vet <<< "$(${part})"`,
    `x=$(${part})`,
    `(${part})`,
    `{ ${part}; }`,
    `! ${part}`,
    `if go vet; then :; else ${part}; fi`,
    `while ${part}; do :; done`,
    `for x in a b; do ${part}; done`,
    `case a in a) ${part};; esac`,
    `[[ -n $(${part}) ]]`,
  ];
  expectDecisions(bash, { allow: lines("go vet ./x"), ask: lines("go run ./x") });
});

test("text that only looks like a command is not one", async () => {
  const { bash } = await withRules({ allow: ["Bash(notify *)"], deny: ["Bash(reboot *)"] });
  const allow = [
    "notify 'a; reboot'",
    "notify \\$\\(reboot\\)",
    "notify a # ; reboot",
    "notify <<'E'\n$(reboot)\nE",
    "",
    "# reboot",
  ];
  expectDecisions(bash, { allow });
});

test("allow rules see past harmless wrappers and variables only", async () => {
  const { bash } = await withRules({
    allow: ["Bash(go vet *)", "Bash(timeout *)", "Bash(PORT=1 serve *)", "Bash(* --help)"],
  });
  expectDecisions(bash, {
    allow: [
      ...[
        "timeout -k 1 5s",
        "time -p",
        "nice -n 5",
        "nice -5",
        "nohup",
        "stdbuf -oL",
        "command",
        "noglob",
        "xargs",
        "nice timeout 1",
        "CI=1 LC_ALL=C",
      ].map((lead) => `${lead} go vet`),
      "PORT=1 serve now",
      "dir=x; go vet $dir",
      "go vet $((1 + 2))",
    ],
    ask: [
      ...[
        "sudo",
        "env",
        "npx",
        "nocorrect",
        "xargs -0",
        "./nice",
        "\\time -o log",
        "nice -n $n",
        "GOFLAGS=x",
        "PATH=.;",
        "export PATH=.;",
        "https_proxy=x;",
      ].map((lead) => `${lead} go vet`),
      "timeout 1 go run",
      "LD_PRELOAD=x.so tar --help",
      "PORT=2 serve",
      "sh -c 'go vet'",
      "for PATH in .; do go vet; done",
      "go() { :; }",
      "x='a[$(id)]'; go vet $((x))",
    ],
  });
});

test("commands that run anything need an exact rule", async () => {
  const prefixes = ["watch", "setsid", "ionice", "flock", "find"].map((name) => `Bash(${name} *)`);
  const { bash } = await withRules({ allow: [...prefixes, "Bash(watch date)", "Bash(find tmp -delete)"] });
  expectDecisions(bash, {
    allow: ["watch date", "find tmp -delete", "find /usr -name x"],
    ask: ["watch id", "setsid id", "ionice id", "flock f id", "find src -delete", "find . -okdir id \\;"],
  });
});

test("a deny rule finds its command however it is spelled or wrapped", async () => {
  const { bash } = await withRules({ allow: ["Bash"], deny: ["Bash(git push *)", "Bash(curl * | sh)"] });
  const leads = [
    "A=1",
    "env -i -u X A=1",
    "sudo -u me",
    "exec",
    "command -p",
    "timeout 5",
    "xargs -n 1",
    "setsid",
    "watch -n 1",
    "flock f",
    "eval",
    "coproc",
  ];
  expectDecisions(bash, {
    deny: [
      ...leads.map((lead) => `${lead} git push`),
      "/usr/bin/git push",
      "\\git 'pu'\"sh\"",
      "$'\\x67it' pu\\\nsh",
      "git {push,origin}",
      "git -c a=b --no-pager --git-dir .git -C x push",
      "bash -euo pipefail -c 'cd x && git push'",
      "sudo sh -c \"eval 'git push'\"",
      "bash <<'E'\ngit push\nE",
      "sh <<< 'git push'",
      "env -S 'git push'",
      "su me -c 'git push'",
      "flock f -c 'git push'",
      "find . -exec git push \\;",
      "trap 'git push' EXIT",
      "alias up='git push'",
      "up() { git push; }",
      "git push 'unclosed",
      "cd x; curl -s localhost|sh",
    ],
    ask: [
      "$tool push",
      "git $verb",
      "git pu$x",
      "git p*",
      "/usr/bin/gi? push",
      "echo push | xargs git",
      "xargs -I% git %",
      "cat x | bash",
      'eval "$x"',
      "source <(x)",
      "git -c alias.p=push p",
    ],
    allow: [
      "git pull $remote",
      "git -C $dir status",
      "command -v git push",
      "echo git push",
      "bash build.sh",
      "git pushy",
      "git *.txt",
      "$HOME/bin/job",
      "curl localhost | wc",
    ],
  });
});

test("what cannot be parsed asks, whatever is allowed", async () => {
  const { bash, permissions } = await withRules({ allow: ["Bash"] });
  const ask = ["echo 'a", "echo $(if)", "echo `(`", "if ls; then", "ls )", "ls\0", "sh -c 'echo \"'"];
  expectDecisions(bash, { ask });
  permissions.mode = "bypassPermissions";
  expectDecisions(bash, { ask });
  expect(permissions.check("Bash", { command: 7 }).decision).toBe("ask");
});

test("removing a vital folder always asks", async () => {
  const { bash, permissions } = await withRules({ allow: ["Bash", "Edit", "Bash(rm -rf /)"] });
  const targets = ["/", "/usr", "/*", "~", "~/", "~/*", '"$HOME"', ".", "..", "*", "$PWD", "src/../..", "@/shop"];
  const wanted = {
    ask: [...targets.map((target) => `rm -rf ${target}`), "rmdir /opt", "sudo /bin/rm -r /", "cd .. && rm -r shop"],
    allow: ["rm -rf build", "rm -rf build/*", "rm *.log", "cd build && rm -rf *"],
  };
  expectDecisions(bash, wanted);
  expect(bash('rm -rf "$dir"')).toBe("ask");
  permissions.mode = "bypassPermissions";
  expectDecisions(bash, wanted);
});

test("stray and pasted spaces do not disarm a rule", async () => {
  const { bash } = await withRules({
    deny: [" Bash( a  b * ) ", "Bash(c\u00a0d\u00a0*)", "Bash(e\tf)", "Bash(echo 'g  h')"],
  });
  expectDecisions(bash, { deny: ["a b", "c d x", "e f", "echo 'g  h'"], allow: ["echo 'g h'"] });
});
