.PHONY: build test lint fuzz dist clean

build: ## One static binary, bin/recollect
	CGO_ENABLED=0 go build -o bin/recollect ./cmd/recollect

test: lint ## Every check and test, fetching and starting what they need
	scripts/test.sh

lint: ## Linters and type checks, for every language in the project
	scripts/lint.sh

fuzz: ## Each fuzz target for FUZZTIME (2m)
	scripts/fuzz.sh

dist: ## Archives for Linux, macOS and Windows, with checksums, in dist/
	scripts/dist.sh

clean:
	rm -rf bin dist
