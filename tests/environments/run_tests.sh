#!/usr/bin/env bash
# usage: run_tests.sh BUILD FILTER
# Runs the end-to-end tests that a GoogleTest filter selects. GoogleTest passes a filter that selects nothing.
# Here each of its patterns must name a test, so that a renamed test cannot drop out of a selection unseen.
set -euo pipefail
# shellcheck source=tests/environments/common.sh
source "$(dirname "$0")/common.sh"

(($# == 2)) || usage
tests=$1/tests/e2e_tests filter=$2
[[ -x $tests ]] || die "there is no $tests; build it with ./dev test"

names=$("$tests" --gtest_list_tests | awk '/^[^ ]/ { suite = $1 } /^ / { print suite $1 }')
IFS=: read -ra patterns <<<"${filter%%-*}"
for pattern in "${patterns[@]}"; do
  while read -r name; do
    # shellcheck disable=SC2053 # It is a pattern.
    [[ $name != $pattern ]] || continue 2
  done <<<"$names"
  die "no test matches $pattern"
done
exec "$tests" --gtest_filter="$filter"
