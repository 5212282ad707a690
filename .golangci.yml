version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, errorlint, nilerr, revive, rowserrcheck, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
formatters:
  enable: [gofmt, goimports]
