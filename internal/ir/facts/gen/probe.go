package main

import (
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

//go:embed probe/probe.cpp
var probeSource string

// A probe is a program that answers for LLVM's library, and the distinct answers so far.
type probe struct {
	path    string
	answers []answer
	layouts interned
	// Each library is the width of int, and then the names of its functions.
	libraries interned
}

type answer struct{ layout, library int }

func buildProbe(l llvm) (*probe, error) {
	dir, err := os.MkdirTemp("", "rs4gc-probe-")
	if err != nil {
		return nil, err
	}
	p := &probe{path: filepath.Join(dir, "probe")}
	lib := filepath.Join(string(l), "lib")
	_, err = l.run("clang++", probeSource, "-O2", "-fno-rtti", "-I", l.include(""), "-xc++", "-", "-L", lib, "-Wl,-rpath,"+lib, "-lLLVM", "-o", p.path)
	if err != nil {
		p.remove()
		return nil, err
	}
	return p, nil
}

func (p *probe) remove() { _ = os.RemoveAll(filepath.Dir(p.path)) }

// names returns the names that LLVM lists for each component.
func (p *probe) names() (names [components][]string, err error) {
	text, err := run(exec.Command(p.path, "names"), "")
	for c, line := range slices.Collect(strings.Lines(text)) {
		names[c] = strings.Fields(line)
	}
	return names, err
}

// ask returns an index into p.answers for each line of triples.
func (p *probe) ask(triples string) ([]int, error) {
	text, err := run(exec.Command(p.path), triples)
	if err != nil {
		return nil, err
	}
	var indices, byNumber []int
	for line := range strings.Lines(text) {
		first, rest, isNew := strings.Cut(strings.TrimSpace(line), " ")
		if isNew {
			byNumber = append(byNumber, p.add(rest))
		}
		number, err := strconv.Atoi(first)
		if err != nil || number >= len(byNumber) {
			return nil, fmt.Errorf("the probe printed %q", line)
		}
		indices = append(indices, byNumber[number])
	}
	return indices, nil
}

func (p *probe) add(text string) int {
	layout, library, _ := strings.Cut(text, " ")
	entries := slices.DeleteFunc(strings.Split(strings.Trim(layout, `"`), "-"), func(entry string) bool {
		return strings.IndexAny(entry, "pifvaPAG") != 0
	})
	a := answer{p.layouts.number(strings.Join(entries, "-")), p.libraries.number(library)}
	if !slices.Contains(p.answers, a) {
		p.answers = append(p.answers, a)
	}
	return slices.Index(p.answers, a)
}
