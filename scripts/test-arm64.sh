#!/bin/sh
# Tests the NEON kernels on another processor, under qemu-user.
# Arguments go to `go test`.
set -eu
cd "$(dirname "$0")/.."

if ! command -v qemu-aarch64 >/dev/null; then
	echo "qemu-aarch64 is missing: install it (Debian: apt-get install qemu-user)" >&2
	exit 1
fi
CGO_ENABLED=0 GOOS=linux GOARCH=arm64 exec go test -exec qemu-aarch64 -vet=asmdecl "$@" \
	./internal/search/vec ./internal/model/embedding/kernel
