package main

// Each platform gets one module that calls every library function with a right
// prototype. The calls that opt leaves alone are that platform's library;
// platforms with equal libraries share a bit.

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// These are the spellings that facts.ParseTarget reduces a triple to.
var (
	processors = []string{"unknown", "x86_64", "i386", "aarch64", "thumbv7", "riscv32", "riscv64",
		"powerpc64", "powerpc64le", "s390x", "loongarch64", "wasm32", "wasm64"}
	systems = []string{"unknown", "linux", "linux-gnu", "linux-musl", "linux-android", "freebsd", "netbsd", "openbsd"}
	// desktopSystems are probed with desktopProcessors alone.
	desktopProcessors = []string{"x86_64", "i386", "aarch64", "thumbv7"}
	desktopSystems    = []string{"macosx10.4", "macosx10.5", "macosx10.9", "macosx10.14", "ios7",
		"darwin8", "darwin9", "darwin13", "darwin18",
		"windows-gnu", "windows-msvc", "windows-msvc18"}
	wasmSystems = []string{"wasi", "emscripten"}
)

// cTypes gives each type of LLVM's table its letter in ours, and an IR type that fits.
var cTypes = map[string]struct{ letter, ir string }{
	"Void": {"v", "void"}, "Ptr": {"p", "ptr"}, "Same": {"=", ""}, "Ellip": {".", "..."},
	"Bool": {"1", "i8"}, "Int16": {"2", "i16"}, "Int32": {"4", "i32"}, "Int": {"4", "i32"},
	"Int64": {"8", "i64"}, "LLong": {"8", "i64"}, "IntPlus": {"l", "i64"}, "Long": {"l", "i64"},
	"IntX": {"i", "i32"}, "SizeT": {"z", "i64"}, "SSizeT": {"z", "i64"},
	"Flt": {"f", "float"}, "Dbl": {"d", "double"}, "LDbl": {"F", "fp128"}, "Floating": {"F", "double"},
}

type function struct {
	name, prototype string
	types           []string // in IR, the result first
	libraries       uint64
}

func platformNames() []string {
	var names []string
	for _, processor := range processors {
		all := systems
		if slices.Contains(desktopProcessors, processor) {
			all = slices.Concat(systems, desktopSystems)
		} else if strings.HasPrefix(processor, "wasm") {
			all = slices.Concat(systems[:1], wasmSystems)
		}
		for _, system := range all {
			names = append(names, processor+"-"+system)
		}
	}
	slices.Sort(names)
	return names
}

func writeLibrary(out *bytes.Buffer, l llvm) error {
	functions, err := readFunctions(l)
	if err != nil {
		return err
	}
	probe := callEach(functions)
	plainCall := regexp.MustCompile(`(?m)^  (?:%\d+ = )?call [^@]*@"?([^"(]+)`)
	var libraries [][]bool
	out.WriteString("var platforms = [...]platform{\n")
	for _, platform := range platformNames() {
		triple := strings.Replace(platform, "-", "-unknown-", 1)
		text, err := l.rewrite(fmt.Sprintf("target datalayout = \"p:64:64\"\ntarget triple = %q\n%s", triple, probe))
		if err != nil {
			return fmt.Errorf("%s: %w", triple, err)
		}
		leaves := map[string]bool{}
		for _, m := range plainCall.FindAllStringSubmatch(text, -1) {
			leaves[m[1]] = true
		}
		library := make([]bool, len(functions))
		for i, f := range functions {
			library[i] = leaves[f.name]
		}
		bit := slices.IndexFunc(libraries, func(other []bool) bool { return slices.Equal(other, library) })
		if bit < 0 {
			bit = len(libraries)
			libraries = append(libraries, library)
		}
		for i, has := range library {
			if has {
				functions[i].libraries |= 1 << bit
			}
		}
		fmt.Fprintf(out, "{%q, %d},\n", platform, bit)
	}
	if len(libraries) > 64 {
		return errors.New("more than 64 different libraries: widen libraryFunction.libraries")
	}
	out.WriteString("}\n\nvar libraryFunctions = [...]libraryFunction{\n")
	for _, f := range functions {
		fmt.Fprintf(out, "{%q, %q, %#x},\n", f.name, f.prototype, f.libraries)
	}
	out.WriteString("}\n")
	return nil
}

func readFunctions(l llvm) ([]function, error) {
	text, err := l.run("llvm-tblgen", "", "-dump-json", "-I", l.include(""), l.include("llvm/Analysis/TargetLibraryInfo.td"))
	if err != nil {
		return nil, err
	}
	var records map[string]json.RawMessage
	if err := json.Unmarshal([]byte(text), &records); err != nil {
		return nil, err
	}
	var functions []function
	for key, raw := range records {
		if strings.HasPrefix(key, "!") {
			continue
		}
		type reference struct{ Def string }
		var record struct {
			String        string
			ReturnType    reference
			ArgumentTypes []reference
		}
		if err := json.Unmarshal(raw, &record); err != nil {
			return nil, err
		}
		// The table leaves out prototypes that vary with the ABI. Only that of
		// cabs has a form without aggregates.
		if strings.HasPrefix(record.String, "cabs") {
			record.ReturnType, record.ArgumentTypes = reference{"Floating"}, []reference{{"Same"}, {"Same"}}
		}
		if record.ReturnType.Def == "" {
			continue
		}
		f := function{name: record.String}
		for i, r := range append([]reference{record.ReturnType}, record.ArgumentTypes...) {
			t, known := cTypes[r.Def]
			if !known {
				return nil, fmt.Errorf("%s: unknown type %s", f.name, r.Def)
			}
			if r.Def == "Same" {
				t.ir = f.types[i-1]
			}
			if r.Def != "Void" || i == 0 {
				f.prototype += t.letter
				f.types = append(f.types, t.ir)
			}
		}
		functions = append(functions, f)
	}
	slices.SortFunc(functions, func(a, b function) int { return strings.Compare(a.name, b.name) })
	return functions, nil
}

func callEach(functions []function) string {
	var b strings.Builder
	for i, f := range functions {
		var args []string
		for _, t := range f.types[1:] {
			if t != "..." {
				args = append(args, t+" zeroinitializer")
			}
		}
		params := strings.Join(f.types[1:], ", ")
		fmt.Fprintf(&b, "declare %s @%q(%s)\ndefine void @probe%d() gc \"statepoint-example\" {\n", f.types[0], f.name, params, i)
		fmt.Fprintf(&b, "call %s (%s) @%q(%s)\nret void\n}\n", f.types[0], params, f.name, strings.Join(args, ", "))
	}
	return b.String()
}
