name: test
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2 # fetches llama.cpp
      - uses: actions/cache@v4
        with:
          path: ~/.cache/recollect
          key: recollect-${{ runner.os }}-${{ hashFiles('scripts/**') }}
      - run: .ci/run # installs system packages, then calls make test
