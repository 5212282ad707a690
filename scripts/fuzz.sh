#!/usr/bin/env bash
# Runs each fuzz target for FUZZTIME, two minutes by default.
set -euo pipefail
cd "$(dirname "$0")/.."

git grep -oE '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | while IFS=: read -r file declaration; do
	go test "./$(dirname "$file")" -run '^$' -fuzz "^${declaration#func }\$" -fuzztime "${FUZZTIME:-2m}" -fuzzminimizetime 5s
done
