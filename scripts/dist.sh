#!/usr/bin/env bash
# Builds static archives with checksums in dist/. PLATFORMS and VERSION override the defaults.
set -euo pipefail
cd "$(dirname "$0")/.."

version=${VERSION:-$(git describe --tags --always --dirty 2>/dev/null || echo unknown)}
platforms=${PLATFORMS:-linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64}

rm -rf dist
for platform in $platforms; do
	os=${platform%/*} arch=${platform#*/}
	name=recollect_${version}_${os}_$arch
	mkdir -p "dist/$name/examples"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -o "dist/$name/" \
		-ldflags "-s -w -X github.com/recollect/recollect/internal/cli.release=$version" ./cmd/recollect
	cp -R LICENSE README.md docs "dist/$name/"
	cp examples/history.jsonl "dist/$name/examples/"
	if [[ $os == windows ]]; then
		(cd dist && if command -v zip >/dev/null; then zip -qr "$name.zip" "$name"; else python3 -m zipfile -c "$name.zip" "$name"; fi)
	else
		tar -C dist -czf "dist/$name.tar.gz" "$name"
	fi
	rm -r "dist/$name"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum recollect_*; else shasum -a 256 recollect_*; fi >SHA256SUMS
cat SHA256SUMS
