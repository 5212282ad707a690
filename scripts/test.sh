#!/usr/bin/env bash
# Runs all tests, against a real Neo4j, a real chat model,
# the real embedding model and a real browser. It starts what is not running yet,
# stops it afterwards, and says what this machine could not provide.
set -euo pipefail
cd "$(dirname "$0")/.."
# shellcheck source=scripts/common.sh
. scripts/common.sh

run=$(mktemp -d)
finish() {
	RECOLLECT_TEST_NEO4J_DIR=$run/neo4j scripts/neo4j.sh stop >/dev/null 2>&1 || true
	RECOLLECT_TEST_LLM_DIR=$run/llm scripts/model.sh stop >/dev/null 2>&1 || true
	rm -rf "$run"
}
trap finish EXIT

# Where Docker runs, the tests start a container themselves.
if [[ -z ${RECOLLECT_TEST_NEO4J:-} ]] && ! docker info >/dev/null 2>&1; then
	# A short life does not repay Java's optimising compiler.
	export RECOLLECT_TEST_NEO4J_JAVA_OPTS=-XX:TieredStopAtLevel=1
	if url=$(RECOLLECT_TEST_NEO4J_DIR=$run/neo4j scripts/neo4j.sh start | tail -n 1); then
		export RECOLLECT_TEST_NEO4J=$url
	else
		leave_out "the Neo4j tests, which need Docker, or Java 17 and Maven"
	fi
fi

if [[ -z ${RECOLLECT_TEST_LLM_URL:-} ]]; then
	if url=$(RECOLLECT_TEST_LLM_DIR=$run/llm scripts/model.sh start | tail -n 1); then
		export RECOLLECT_TEST_LLM_URL=$url RECOLLECT_TEST_LLM_MODEL=local
	else
		leave_out "the tests with a real chat model, which need llama.cpp"
	fi
fi

if go run ./cmd/recollect doctor --store "$run/doctor.db" --embedder local --llm-model "" >/dev/null; then
	export RECOLLECT_TEST_DOWNLOAD=1
else
	leave_out "the tests with the real embedding model, which could not be downloaded"
fi

if [[ -z ${RECOLLECT_TEST_CHROMIUM:-$(type -P chromium chromium-browser google-chrome)} ]]; then
	leave_out "the browser tests, which need Chromium"
fi

# Many tests wait for a server, so one more package runs than there are cores.
go_test() { xargs go test -p $(($(getconf _NPROCESSORS_ONLN) + 1)) -vet=off -timeout 15m "$@"; }
# The race detector makes tests ten times slower. It is left off for the packages below,
# whose shared state it sees through the tests of the workers, the API and the server.
plain='/(reconstruct|internal/(cli|dev|ingest|ledger|server/web|text))(/|$)'
go list ./... | grep -E "$plain" | go_test "$@"
# SQLite is C translated to Go, and the pointer checks of -race would double its time.
go list ./... | grep -vE "$plain" | go_test -race -gcflags='modernc.org/...=-d=checkptr=0' "$@"
scripts/clients.sh test

if [[ $(go env GOARCH) != arm64 ]]; then
	if command -v qemu-aarch64 >/dev/null; then
		scripts/test-arm64.sh
	else
		leave_out "the tests of the arm64 kernels, which need qemu-user"
	fi
fi
report_omissions
