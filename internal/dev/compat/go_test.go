package compat_test

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/recollect/recollect/internal/dev/testenv/surface"
)

const module = "github.com/recollect/recollect"

func TestGoNamesStay(t *testing.T) {
	var lines []string
	for _, pkg := range documentedPackages(t) {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				lines = append(lines, declarations(pkg.Name()+"."+name, pkg.Scope().Lookup(name))...)
			}
		}
	}
	surface.Keep(t, "testdata/surface/go.txt", lines, shownInManual(t))
}

// shownInManual accepts a declaration if the manual or an example uses its name as code.
func shownInManual(t *testing.T) func(line string) bool {
	words := map[string]bool{}
	for _, pattern := range []string{"README.md", "docs/*.md", "example_test.go", "langchain/example_test.go", "examples/*/main.go"} {
		files, err := filepath.Glob(filepath.Join("../../..", pattern))
		require.NoError(t, err)
		for _, file := range files {
			text, err := os.ReadFile(file)
			require.NoError(t, err)
			for _, m := range regexp.MustCompile("[.`](\\w+)|[{,\\t] ?(\\w+): ").FindAllStringSubmatch(string(text), -1) {
				words[m[1]+m[2]] = true
			}
		}
	}
	return func(line string) bool {
		name, _, _ := strings.Cut(line, " ")
		return words[name[strings.LastIndex(name, ".")+1:]]
	}
}

// documentedPackages loads the packages that the manual tells programs to import.
func documentedPackages(t *testing.T) (public []*types.Package) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-export", "-f", "{{.ImportPath}} {{.Export}}", module, module+"/langchain").Output()
	require.NoError(t, err)
	for line := range strings.Lines(string(out)) {
		fields := strings.SplitN(strings.TrimSpace(line), " ", 2)
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(fields[1]) }).Import(fields[0])
		require.NoError(t, err)
		public = append(public, pkg)
	}
	return public
}

func declarations(name string, o types.Object) []string {
	switch o := o.(type) {
	case *types.Const:
		return []string{fmt.Sprintf("%s const %s = %s", name, spell(o.Type()), o.Val().ExactString())}
	case *types.TypeName:
		named, _ := types.Unalias(o.Type()).(*types.Named)
		return members(name, named)
	}
	return []string{name + " " + spell(o.Type())}
}

func members(name string, named *types.Named) (lines []string) {
	if s, ok := named.Underlying().(*types.Struct); ok {
		lines = append(lines, name+" struct")
		lines = append(lines, fieldsOf(name, s)...)
	} else {
		lines = append(lines, name+" "+spell(named.Underlying()))
	}
	for m := range named.Methods() {
		if m.Exported() {
			lines = append(lines, name+"."+m.Name()+" "+spell(m.Type()))
		}
	}
	return lines
}

// fieldsOf lists a struct's fields, promoted ones too, each with and without its name in JSON.
func fieldsOf(name string, s *types.Struct) (lines []string) {
	for i := range s.NumFields() {
		f := s.Field(i)
		if inner, ok := f.Type().Underlying().(*types.Struct); ok && f.Embedded() {
			lines = append(lines, fieldsOf(name, inner)...)
		}
		if line := fmt.Sprintf("%s.%s %s", name, f.Name(), spell(f.Type())); f.Exported() {
			key, _, _ := strings.Cut(reflect.StructTag(s.Tag(i)).Get("json"), ",")
			lines = append(lines, line, strings.TrimSpace(line+" "+key))
		}
	}
	return lines
}

// spell writes a type without its package or the names of a function's parameters, which are no promise.
func spell(t types.Type) string {
	if sig, ok := t.(*types.Signature); ok {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(sig.Params()), unnamed(sig.Results()), sig.Variadic())
	}
	return types.TypeString(t, func(*types.Package) string { return "" })
}
