import { expect, test } from "vitest";
import { expectDecisions, withRules } from "./support.js";

const files = { "src/a.ts": "", "notes.md": "", "api/.env": "", "../outside/x": "" };
const each = (text) => text.trim().split(/\s*\n\s*| {2};; {2}/);

test("read-only commands pass, and their writing forms do not", async () => {
  const { bash } = await withRules({}, { files });
  expectDecisions(bash, {
    allow: each(String.raw`
      ls -la  ;;  pwd  ;;  echo "$USER"  ;;  cat src/*.ts  ;;  wc -l src/*  ;;  head -n 5 notes.md  ;;  which node
      grep -rn /api/ --include=*.ts .  ;;  rg -g '*.ts' x  ;;  find . -name '*.ts'  ;;  du -sh  ;;  stat notes.md
      diff notes.md <(sort notes.md)  ;;  cut -d / -f1 notes.md | sort | uniq -c  ;;  jq .a notes.md  ;;  date +%F
      sed -n '1,5p;/^#/d' notes.md  ;;  sed 's/[a-z]*/x/g' notes.md  ;;  cd src && cat ../notes.md  ;;  printf '%s\n' a
      [ -f notes.md ]  ;;  command -v node  ;;  wc < notes.md  ;;  ls 2>/dev/null >&2
      git status -sb  ;;  git --no-pager log --oneline -5  ;;  git diff HEAD~1 -- src  ;;  git show HEAD:notes.md
      git branch -a  ;;  git tag -l 'v*'  ;;  git remote -v  ;;  git stash list  ;;  git config user.name  ;;  cd . && git log`),
    ask: each(`
      sort -o x notes.md  ;;  sort -ro x  ;;  sort --out=x  ;;  sort --compress-program=sh  ;;  sort *  ;;  uniq notes.md x
      find . -delete  ;;  find . -fprint x  ;;  find . -name *.ts  ;;  find . $x  ;;  find -L .  ;;  tree -o x  ;;  file -C
      rg --pre sh x  ;;  date -s now  ;;  date 0101  ;;  printf -v PATH x  ;;  printf %n PATH  ;;  test -v 'a[$(id)]'
      sed -i s/a/b/ notes.md  ;;  sed 'w x' notes.md  ;;  sed 's/a/b/e' notes.md  ;;  sed '1r /etc/hosts'  ;;  sed -f x
      sed 's/[/]/g;s/w x/' notes.md  ;;  awk 1 notes.md  ;;  ./ls  ;;  env  ;;  PAGER=x git log  ;;  tee x  ;;  echo a > x
      git diff --output=x  ;;  git log --outp x  ;;  git -c core.pager=x log  ;;  git grep -Osh a  ;;  git diff --ext-diff
      git branch new  ;;  git branch -D old  ;;  git tag v1  ;;  git tag -av v1  ;;  git remote add a b  ;;  git stash
      git stash -m list  ;;  git reflog expire  ;;  git config a.b c  ;;  git config a.b c --get  ;;  git config --unset a.b
      cd src && git status  ;;  git -C src status  ;;  git log *`),
  });
  expect(bash(`echo ${"a".repeat(10_000)}`)).toBe("ask");
});

test("read-only commands stay inside the working directories", async () => {
  const { bash } = await withRules({}, { files, setUp: "ln -s ../../outside src/out" });
  expectDecisions(bash, {
    ask: each(`
      cat ../outside/x  ;;  cat ~/x  ;;  cat $HOME/x  ;;  cat ~root/x  ;;  cat $f  ;;  cat src/out/x  ;;  cat src/*/x  ;;  ls /
      cat src/out/../outside/x  ;;  grep -R a src  ;;  grep -f /etc/hosts notes.md  ;;  grep --reg=a /etc/hosts  ;;  wc < /etc/hosts
      cd .. && ls  ;;  cd  ;;  cd - && ls  ;;  cd src; cat ../x  ;;  (cd src) && cat ../x  ;;  cd src || cat ../x  ;;  ls | xargs cat
      git diff /etc/hosts notes.md  ;;  diff --from-file=/etc/hosts notes.md  ;;  wc --files0-from=notes.md  ;;  cat .*/outside/x
      cd src && for i in 1 2; do cd .. && ls; done  ;;  cat /proc/self/cwd/notes.md`),
    allow: ["grep -r a src", "grep -R a api", "cat @/shop/notes.md", "cat $PWD/notes.md"],
  });
});

test("a denied path is out of reach of the commands that Belay knows", async () => {
  const rules = { allow: ["Bash"], deny: ["Read(.env)", "Edit(/src/**)"] };
  const { bash } = await withRules(rules, { files, setUp: "ln -s api/.env alias" });
  expectDecisions(bash, {
    deny: each(`
      cat api/.env  ;;  /bin/cat alias  ;;  cd api && tail .env  ;;  cat api/.e*  ;;  cat api/.{a,env}  ;;  sed -n p api/.env
      grep KEY api/.env  ;;  base64 < api/.env  ;;  echo $(<api/.env)  ;;  cp api/.env x  ;;  mv api/.env x  ;;  . api/.env
      git show HEAD:api/.env  ;;  sudo sh -c 'cat api/.env'  ;;  eval cd api && cat ../alias  ;;  echo > api/.env
      rm src/a.ts  ;;  tee src/a.ts  ;;  sed -i s/a/b/ src/a.ts  ;;  cp -t src x  ;;  dd of=src/a.ts  ;;  sort -o src/a.ts`),
    ask: ["grep -r KEY .", "rg KEY api", "cp -r api x", "mv api x", "rm -r api", "cat $file", "git grep KEY"],
    allow: ["grep .env notes.md", "grep -r KEY src", "cat api/*", "cat src/a.ts", "ls api", "echo .env"],
  });
});

test("a redirection is a write to its target", async () => {
  const { bash } = await withRules({ allow: ["Bash(job *)", "Edit(/out/**)", "Edit(~/**)"], deny: ["Edit(*.lock)"] });
  expectDecisions(bash, {
    allow: ["job > out/a", "job &>> out/a", "job 2>&1 >&- >/dev/null", "cd out && job > a", "{ job; } > out/a"],
    ask: [
      ...[">", ">>", ">|", "&>", ">&", "<>", "2>"].map((operator) => `job ${operator} a`),
      "> a",
      "job > out/../a",
      "job > ~/a",
      "job > out/*",
      "job > out/$x",
      "job > out/.git/config",
      "cd out; job > a",
    ],
    deny: ["job > out/a.lock", "(job) > a.lock"],
  });
});

test("allowing the whole tool covers redirections in the project, but nothing protected", async () => {
  const { bash } = await withRules({ allow: ["Bash"] });
  expectDecisions(bash, {
    allow: ["job > a", "cp a ../b", "git commit"],
    ask: [
      "job > ../a",
      "job > .belay/settings.json",
      "cp a .git/hooks/",
      "cp x/.envrc .",
      "rm -rf .git",
      "git diff --output=.git/config",
      "tee @/home/belay.json",
    ],
  });
});

test("a prefix rule does not carry git into a folder outside the project", async () => {
  const { bash, decide, path } = await withRules(
    { allow: ["Bash(cd *)", "Bash(git log *)"] },
    { files: { ...files, "dep/.git/HEAD": "" } },
  );
  expectDecisions(bash, { allow: ["cd src && git log"], ask: ["cd ../outside && git log"] });
  expectDecisions((cwd) => decide("Bash", { command: "git status" }, { cwd }), {
    allow: [path("src")],
    ask: [path("dep"), "/"],
  });
});
