#!/usr/bin/env bash
# Runs the linter and the type checker of every language in the project.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

echo "== Go"
version=2.12.2
golangci=$cache/golangci-lint-$version
if [[ ! -x $golangci/bin/golangci-lint ]]; then # conda-forge's build spares minutes of compiling
	micromamba create -y -q -p "$golangci" --override-channels -c conda-forge --no-deps "golangci-lint=$version" 2>/dev/null ||
		GOBIN=$golangci/bin go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$version"
fi
go build ./...
go vet ./...
"$golangci/bin/golangci-lint" run --allow-serial-runners ./...

echo "== Python and shell"
if python_tools; then
	"$venv/bin/ruff" check --quiet .
	"$venv/bin/ruff" format --check --quiet .
	"$venv/bin/mypy" --cache-dir "$cache/mypy"
	"$venv/bin/shellcheck" -x scripts/*.sh .ci/run
else
	leave_out "the Python and shell linters, which need Python 3.11 with venv"
fi

echo "== JavaScript and TypeScript"
if command -v npm >/dev/null; then
	(cd internal/server/web && npm ci --silent --no-audit --no-fund && npm run --silent lint)
else
	leave_out "the inspector's linters, which need Node.js"
fi
scripts/clients.sh lint
report_omissions
