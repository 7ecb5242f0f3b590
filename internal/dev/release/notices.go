package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// notices returns the licences of Go and of every module that is linked under env.
func notices(root string, env []string) ([]byte, error) {
	modules, err := output(root, env, "go", "list", "-deps", "-f",
		"{{with .Module}}{{if not .Main}}{{.Path}} {{.Version}}\t{{.Dir}}{{end}}{{end}}", mainPackage)
	if err != nil {
		return nil, err
	}
	goRoot, err := output(root, env, "go", "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	lines := strings.FieldsFunc(modules, func(r rune) bool { return r == '\n' })
	slices.Sort(lines)
	text := []byte("The rs4gc program includes the following software.\n")
	for _, line := range append([]string{"The Go runtime and standard library\t" + goRoot}, slices.Compact(lines)...) {
		name, dir, _ := strings.Cut(line, "\t")
		licences, err := licencesIn(dir)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		text = fmt.Appendf(text, "\n======== %s ========\n%s", name, licences)
	}
	return text, nil
}

// licencesIn joins the files in dir that state terms, and those in its folders of licences.
func licencesIn(dir string) ([]byte, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var text []byte
	for _, entry := range entries {
		name := strings.ToUpper(entry.Name())
		statesTerms := slices.ContainsFunc([]string{"LICENSE", "LICENCE", "COPYING", "NOTICE", "PATENTS"}, func(word string) bool {
			return strings.Contains(name, word)
		})
		if !statesTerms || strings.HasSuffix(name, ".GO") {
			continue
		}
		read := os.ReadFile
		if entry.IsDir() {
			read = licencesIn
		}
		content, err := read(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		text = fmt.Appendf(text, "\n---- %s ----\n\n%s", entry.Name(), content)
	}
	if text == nil {
		return nil, fmt.Errorf("no licence file in %s", dir)
	}
	return text, nil
}
