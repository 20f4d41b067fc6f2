#!/bin/sh
# usage: run.sh NODE_ARGS...
# Runs a test or a script that needs the browser, or exits with 77 and the reason why it cannot.
set -eu

skip() {
  printf 'viewer: Skipped\n%s\n' "$1"
  exit 77
}

node=$(command -v node || command -v nodejs) || skip "Node.js is not installed"
[ -d "$(dirname "$0")/../node_modules/playwright-core" ] || skip "the viewer's npm packages are not installed"
[ -z "${BDPROF_VIEWER-}" ] || [ -f "$BDPROF_VIEWER" ] || skip "the viewer was not built"
if [ "${BDPROF_BROWSER-}" = firefox ]; then
  command -v firefox >/dev/null || command -v firefox-esr >/dev/null || skip "Firefox is not installed"
else
  command -v chromium >/dev/null || command -v chromium-browser >/dev/null || skip "Chromium is not installed"
fi
exec "$node" "$@"
