#!/bin/sh
# usage: run.sh NAME TEMPLATE
# Runs NAME.test.js on a built viewer.html, or exits with 77 and the reason why it cannot.
set -eu
tests=$(dirname "$0")

skip() {
  printf 'viewer: Skipped\n%s\n' "$1"
  exit 77
}

node=$(command -v node || command -v nodejs) || skip "Node.js is not installed"
[ -d "$tests/../node_modules/playwright-core" ] || skip "the viewer's npm packages are not installed"
[ -f "$2" ] || skip "the viewer was not built"
if [ "$1" != model ]; then
  command -v chromium >/dev/null || command -v chromium-browser >/dev/null || skip "Chromium is not installed"
fi
BDPROF_VIEWER=$2 exec "$node" --test --test-reporter=spec "$tests/$1.test.js"
