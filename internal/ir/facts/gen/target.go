package main

// There are too many triples to ask about them all. So the spellings of each component are
// first sorted into classes, by the answers for all triples that set up to three components.
// Then every combination of classes is asked about, and the answers make two decision diagrams.

import (
	"bytes"
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

const (
	processor = iota
	vendor
	system
	environment
	objectFormat
	components
)

var componentNames = [components]string{"processor", "vendor", "system", "environment", "objectFormat"}

// aliases are the spellings that LLVM reads but does not list. One that starts with another
// spelling is needed only if it may differ from it.
var aliases = [components]string{
	processor: `amd64 i486 i586 i686 i786 i886 i986 arm64 arm64_32 arm64ec ppc ppcle ppc32 ppc32le ppc64 ppc64le ppu
		systemz sparc64 bpf mipsn32 mipsn32el mipsisa32r6 mipsisa64r6 xscale armv6m armv7em armv7k armv7m armv7s
		armv8m.base armv8m.main armv8.1m.main
		thumbv6m thumbv7em thumbv7k thumbv7m thumbv7s thumbv8m.base thumbv8m.main thumbv8.1m.main`,
	vendor:       "sie",
	system:       "macos win32 visionos",
	objectFormat: "coff elf goff macho spirv wasm xcoff",
}

// versioned are the names whose versions are tried.
var versioned = strings.Fields("darwin macos macosx ios tvos watchos xros visionos driverkit bridgeos msvc android")

type spelling struct {
	name         string
	major, minor int
}

func (s spelling) String() string {
	if s.major == 0 {
		return s.name
	}
	return fmt.Sprintf("%s%d.%d", s.name, s.major, s.minor)
}

// A triple has an index into the spellings of each component, where 0 is the empty one.
type triple [components]int

type targets struct {
	probe     *probe
	spellings [components][]spelling
	classes   [components][]int // of each spelling
	examples  [components][]int // a spelling of each class

	decisions interned
}

// interned numbers distinct strings.
type interned []string

func (list *interned) number(s string) int {
	if !slices.Contains(*list, s) {
		*list = append(*list, s)
	}
	return slices.Index(*list, s)
}

func listSpellings(names []string) []spelling {
	list := []spelling{{}}
	for _, name := range names {
		if name != "unknown" {
			list = append(list, spelling{name: name})
		}
		if !slices.Contains(versioned, name) {
			continue
		}
		for n := 1; n <= 30; n++ {
			list = append(list, spelling{name, n, 0})
			if strings.HasPrefix(name, "macos") && n <= 16 {
				list = append(list, spelling{name, 10, n})
			}
		}
	}
	slices.SortFunc(list, func(a, b spelling) int {
		return cmp.Or(strings.Compare(a.name, b.name), a.major-b.major, a.minor-b.minor)
	})
	return list
}

func (t *targets) spell(at triple) string {
	var parts []string
	for c, i := range at {
		if i != 0 || c != objectFormat {
			parts = append(parts, cmp.Or(t.spellings[c][i].String(), "unknown"))
		}
	}
	return strings.Join(parts, "-")
}

// product returns every triple with one of the choices for each component, the last changing fastest.
func product(choices [components][]int) []triple {
	all := []triple{{}}
	for c := range choices {
		longer := make([]triple, 0, len(all)*len(choices[c]))
		for _, at := range all {
			for _, at[c] = range choices[c] {
				longer = append(longer, at)
			}
		}
		all = longer
	}
	return all
}

func (t *targets) ask(triples []triple) ([]int, error) {
	var questions strings.Builder
	for _, at := range triples {
		questions.WriteString(t.spell(at) + "\n")
	}
	return t.probe.ask(questions.String())
}

// classify puts spellings in one class if they get the same answers in every setting.
func (t *targets) classify() error {
	var answersOf [components][][]byte
	for c := range answersOf {
		answersOf[c] = make([][]byte, len(t.spellings[c]))
	}
	for varied := range uint(1 << components) {
		if bits.OnesCount(varied) != 3 {
			continue
		}
		var choices [components][]int
		for c := range choices {
			for i := range t.spellings[c] {
				if i == 0 || varied&(1<<c) != 0 {
					choices[c] = append(choices[c], i)
				}
			}
		}
		triples := product(choices)
		answers, err := t.ask(triples)
		if err != nil {
			return err
		}
		for n, at := range triples {
			for c, i := range at {
				if varied&(1<<c) != 0 {
					answersOf[c][i] = append(answersOf[c][i], byte(answers[n]), byte(answers[n]>>8))
				}
			}
		}
	}
	for c := range answersOf {
		var classes interned
		for i, answers := range answersOf[c] {
			class := classes.number(string(answers))
			t.classes[c] = append(t.classes[c], class)
			if class == len(t.examples[c]) {
				t.examples[c] = append(t.examples[c], i)
			}
		}
	}
	return nil
}

// decide returns the node that leads to the answers for the product of the classes from c on.
func (t *targets) decide(c int, answers []int) int {
	if !slices.ContainsFunc(answers, func(a int) bool { return a != answers[0] }) {
		return ^answers[0]
	}
	var next []int
	for part := range slices.Chunk(answers, len(answers)/len(t.examples[c])) {
		next = append(next, t.decide(c+1, part))
	}
	if slices.Min(next) == slices.Max(next) {
		return next[0]
	}
	return t.decisions.number(fmt.Sprintf("{%s, []int16{%s}}", componentNames[c], commaList(next)))
}

func commaList(numbers []int) string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers), "[]"), " ", ", ")
}

func writeTargets(out *bytes.Buffer, l llvm) error {
	p, err := buildProbe(l)
	if err != nil {
		return err
	}
	defer p.remove()
	names, err := p.names()
	if err != nil {
		return err
	}
	t := targets{probe: p}
	for c := range t.spellings {
		t.spellings[c] = listSpellings(append(names[c], strings.Fields(aliases[c])...))
	}
	if err := t.classify(); err != nil {
		return err
	}
	answers, err := t.ask(product(t.examples))
	if err != nil {
		return err
	}
	layouts, libraries := make([]int, len(answers)), make([]int, len(answers))
	for i, n := range answers {
		layouts[i], libraries[i] = p.answers[n].layout, p.answers[n].library
	}
	fmt.Fprintf(out, "const firstLayoutDecision, firstLibraryDecision = %d, %d\n\n", t.decide(0, layouts), t.decide(0, libraries))
	fmt.Fprintf(out, "var decisions = [...]decision{\n%s,\n}\n\n", strings.Join(t.decisions, ",\n"))
	t.writeSpellings(out)
	out.WriteString("var layouts = [...]string{\n")
	for _, layout := range p.layouts {
		fmt.Fprintf(out, "%q,\n", layout)
	}
	out.WriteString("}\n\n")
	return writeLibraries(out, l, p.libraries)
}

// writeSpellings leaves out each version that is of the same class as the one before it.
func (t *targets) writeSpellings(out *bytes.Buffer) {
	out.WriteString("var spellings = [components][]spelling{\n")
	for c, list := range t.spellings {
		fmt.Fprintf(out, "%s: {", componentNames[c])
		for i := 1; i < len(list); i++ {
			s, before := list[i], list[i-1]
			if s.name == before.name && t.classes[c][i] == t.classes[c][i-1] {
				continue
			}
			if before.name == "" || s.name[0] != before.name[0] {
				out.WriteString("\n")
			}
			fmt.Fprintf(out, "{%q, %d, %d},", s.name, 100*s.major+s.minor, t.classes[c][i])
		}
		out.WriteString("\n},\n")
	}
	out.WriteString("}\n\n")
}
