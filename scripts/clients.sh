#!/usr/bin/env bash
# usage: scripts/clients.sh lint|test
# Checks the TypeScript example, whose types come from a running server, and with
# "test" also the Python client, installed from its wheel.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

check=${1:?say lint or test}
run=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$run"' EXIT
go build -o "$run/recollect" ./cmd/recollect

if command -v npm >/dev/null; then
	env -i "$run/recollect" serve --addr 127.0.0.1:0 --store "$run/memory.db" --embedder none 2>"$run/log" &
	until url=$(grep -som1 'http://[0-9.:]* ' "$run/log"); do
		kill -0 $! || { cat "$run/log" >&2 && exit 1; }
		sleep 0.1
	done
	(
		cd examples/typescript
		export RECOLLECT_URL=${url% }
		[[ node_modules -nt package-lock.json ]] || npm ci --silent --no-audit --no-fund
		npm run --silent types
		npm run --silent "$check"
	)
else
	leave_out "the TypeScript example, which needs Node.js"
fi

if [[ $check == test ]]; then
	if python_tools; then
		"$venv/bin/pip" wheel --quiet --no-deps --wheel-dir "$run" clients/python/
		"$venv/bin/pip" install --quiet --no-deps --force-reinstall "$run"/*.whl
		RECOLLECT_TEST_BINARY=$run/recollect "$venv/bin/pytest" --quiet -p no:cacheprovider clients/python/tests
	else
		leave_out "the Python client's tests, which need Python 3.11 with venv"
	fi
fi
report_omissions
