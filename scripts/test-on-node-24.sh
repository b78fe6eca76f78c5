#!/usr/bin/env bash
# Runs the suites that lean on Node's own behaviour on the Node of the image. Needs micromamba, and a built project.
set -euo pipefail
cd "$(dirname "$0")/.."

node_24="$PWD/.cache/node-24"
[ -d "$node_24" ] || micromamba create -y -q -p "$node_24" -c conda-forge --override-channels 'nodejs=24' >/dev/null

# SQLite's binding fits one version of Node, so the usual one is set aside. Unoptimised, it compiles in seconds.
binding=node_modules/better-sqlite3/build
mv "$binding" "$binding.usual"
trap 'rm -rf "$binding" && mv "$binding.usual" "$binding"' EXIT
export PATH="$node_24/bin:$PATH"
CFLAGS=-O0 CXXFLAGS=-O0 JOBS=max npm_config_nodedir="$node_24" npm_config_build_from_source=true npm rebuild better-sqlite3

node --version
npx vitest run test/engine test/process test/http/{accept-first,front,replies,shutdown,timeouts}
