package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// letters gives each type of LLVM's table its letter in ours.
var letters = map[string]string{
	"Void": "v", "Ptr": "p", "Same": "=", "Ellip": ".",
	"Bool": "1", "Int16": "2", "Int32": "4", "Int64": "8", "LLong": "8",
	"Int": "n", "IntPlus": "l", "Long": "l", "IntX": "i", "SizeT": "z", "SSizeT": "z",
	"Flt": "f", "Dbl": "d", "LDbl": "F", "Floating": "F",
}

type function struct{ name, prototype string }

// writeLibraries puts functions in one group if the same libraries have them.
func writeLibraries(out *bytes.Buffer, l llvm, libraries []string) error {
	functions, err := readFunctions(l)
	if err != nil {
		return err
	}
	var groups interned // each has a mark for each library
	out.WriteString("var libraryFunctions = [...]libraryFunction{\n")
	for _, f := range functions {
		marks := bytes.Repeat([]byte("."), len(libraries))
		for i, library := range libraries {
			if strings.Contains(library+" ", " "+f.name+" ") {
				marks[i] = 'x'
			}
		}
		fmt.Fprintf(out, "{%q, %q, %d},\n", f.name, f.prototype, groups.number(string(marks)))
	}
	out.WriteString("}\n\nvar libraries = [...]library{\n")
	for i, library := range libraries {
		var marks []byte
		for _, group := range groups {
			marks = append(marks, group[i])
		}
		fmt.Fprintf(out, "{%s, %q},\n", strings.Fields(library)[0], marks)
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
			letter, known := letters[r.Def]
			if !known {
				return nil, fmt.Errorf("%s: unknown type %s", f.name, r.Def)
			}
			if r.Def != "Void" || i == 0 {
				f.prototype += letter
			}
		}
		functions = append(functions, f)
	}
	slices.SortFunc(functions, func(a, b function) int { return strings.Compare(a.name, b.name) })
	return functions, nil
}
