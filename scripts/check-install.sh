#!/usr/bin/env bash
# Installs Belay outside the checkout, from `npm pack` and from a git URL, and has each copy do its main job.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# usage: try_out INSTALL_FOLDER NODE
try_out() {
  local work; work=$(mktemp -d "$scratch/work.XXXX")
  local clean=(env -i "PATH=$PATH" "HOME=$work/user")
  local belay=("${clean[@]}" "$2" "$1/node_modules/.bin/belay")
  mkdir -p "$work/user" "$work/shop/src"
  cd "$work/shop"
  echo one > src/a.txt; echo two > b.txt
  cp -a . ../before
  "${belay[@]}" run -- sh -c 'echo more >> src/a.txt; mv src lib; rm b.txt'
  cp -a . ../after
  "${belay[@]}" diff | grep '^+more' > /dev/null
  "${belay[@]}" rewind --yes > /dev/null; diff -r . ../before
  "${belay[@]}" redo --yes > /dev/null; diff -r . ../after
  cp "$checkout/examples/tour.mjs" "$1/"
  "${clean[@]}" "$2" "$1/tour.mjs" > /dev/null
}

install() {
  mkdir "$scratch/$1"; cd "$scratch/$1"
  echo '{ "type": "module" }' > package.json
  npm install --no-audit --no-fund --loglevel=error "${@:2}"
}

cd "$checkout"
npx publint --strict
tarball=$scratch/$(npm pack --silent --pack-destination "$scratch" | tail -n 1)
install packed --ignore-scripts "$tarball"
try_out "$scratch/packed" "$(command -v node)"

# The declarations must stand on their own, without any bundled library's types.
cd "$scratch/packed"
node -p 'Object.keys(require("belay/package.json").exports).filter((name) => !name.endsWith(".json")).map((name, n) => `export * as entry${n} from "belay${name.slice(1)}";`).join("\n")' > types.ts
"$checkout/node_modules/.bin/tsc" --noEmit --strict --module nodenext --target es2023 --types node --typeRoots "$checkout/node_modules/@types" types.ts

install newest-node node@26
try_out "$scratch/packed" "$scratch/newest-node/node_modules/node/bin/node"

install from-git --allow-git=all "git+file://$checkout"
try_out "$scratch/from-git" "$(command -v node)"
echo "Installed copies work."
