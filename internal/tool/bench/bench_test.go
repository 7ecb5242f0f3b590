package bench

import (
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/test/workload"
	"github.com/rs4gc/rs4gc/internal/transform/remat"
)

func newExperiment(heuristics ...string) *Experiment {
	return &Experiment{Config: pipeline.DefaultConfig(), Variants: Variants(heuristics, []bool{false, true}, []int{0, remat.DefaultThreshold})}
}

func measure(t *testing.T, e *Experiment, name, text string) *File {
	t.Helper()
	file, err := e.Measure(t.Context(), name, text)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestVariants(t *testing.T) {
	var got []string
	for _, v := range Variants([]string{"none", "llvm", "none"}, []bool{true}, []int{9, 4, 0, 4}) {
		got = append(got, v.String())
	}
	if diff := cmp.Diff([]string{"none --prune", "llvm(9) --prune", "llvm(0) --prune", "llvm(4) --prune"}, got); diff != "" {
		t.Error(diff)
	}
}

// emitted has what can be counted in the text of a module.
type emitted struct{ Statepoints, Relocates, Derived, LargestSet, Clones int }

func countIn(module string) (counts emitted) {
	counts.Statepoints = len(regexp.MustCompile(`(call|invoke) .*@llvm.experimental.gc.statepoint`).FindAllString(module, -1))
	for _, places := range regexp.MustCompile(`gc.relocate\S*\(token %\S+, i32 (\d+), i32 (\d+)\)`).FindAllStringSubmatch(module, -1) {
		if counts.Relocates++; places[1] != places[2] {
			counts.Derived++
		}
	}
	for _, bundle := range regexp.MustCompile(`"gc-live"\(.*`).FindAllString(module, -1) {
		counts.LargestSet = max(counts.LargestSet, strings.Count(bundle, "addrspace("))
	}
	// The inputs name every value, and the rewrite leaves only arithmetic on offsets unnamed.
	for _, added := range regexp.MustCompile(`(?m)^ +%(?:\S*\b(?:remat|offset|int))?\d* = (\w+)`).FindAllStringSubmatch(module, -1) {
		if added[1] != "phi" && added[1] != "call" && added[1] != "landingpad" {
			counts.Clones++
		}
	}
	return counts
}

func TestCountsAreThoseOfTheOutput(t *testing.T) {
	modules := map[string]string{}
	paths, err := filepath.Glob("../../../examples/programs/*.ll")
	if err != nil || len(paths) == 0 {
		t.Fatalf("found no examples: %v", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		modules[filepath.Base(path)] = strings.ReplaceAll(string(text), "offset", "shift") // to tell ours by name
	}
	for _, name := range []string{"invokes", "remat", "web"} {
		text, err := workload.Synthetic(name, 0.01, 1)
		if err != nil {
			t.Fatal(err)
		}
		modules[name] = string(text)
	}
	e := newExperiment(remat.Names()...)
	for name, text := range modules {
		file := measure(t, e, name, text)
		for i, variant := range e.Variants {
			var out strings.Builder
			if err := e.rewrite(t.Context(), text, variant, &out, nil); err != nil {
				t.Fatal(err)
			}
			s := file.Totals[i].Stats
			if diff := cmp.Diff(countIn(out.String()), emitted{s.Statepoints, s.Relocates, s.DerivedRelocates, s.LargestLiveSet, s.Clones}); diff != "" {
				t.Errorf("%s with %s: -emitted +reported:\n%s", name, variant, diff)
			}
		}
	}
}

func functionWithCosts(name string, costs ...float64) *Function {
	f := &Function{Name: name}
	for _, cost := range costs {
		f.Results = append(f.Results, Result{Stats: rewrite.Stats{WeightedCost: cost}})
	}
	return f
}

func TestFunctionsAreRankedBySpread(t *testing.T) {
	file := &File{Functions: []*Function{
		functionWithCosts("same", 99, 99), functionWithCosts("near", 50, 51), functionWithCosts("far", 9, 1), functionWithCosts("tied", 2, 1),
	}}
	for top, want := range map[int][]string{0: {"far", "near", "tied", "same"}, 2: {"far", "near"}, 9: {"far", "near", "tied"}} {
		var got []string
		report := newExperiment("none").Report([]*File{file}, nil, top)
		for _, f := range report.Functions {
			got = append(got, f.Name)
		}
		if !slices.Equal(got, want) || report.Differing != 3 {
			t.Errorf("top %d: got %v of %d, want %v of 3", top, got, report.Differing, want)
		}
	}
}

func moduleWith(heads ...string) string {
	text := "declare void @g()\n"
	for i, head := range heads {
		text += "define " + head + `(ptr addrspace(1) %p) gc "statepoint-example" {
  %d = getelementptr i8, ptr addrspace(1) %p, i64 8
` + strings.Repeat("  call void @g()\n", i+1) + `  store i8 0, ptr addrspace(1) %d
  ret void
}
`
	}
	return text
}

func TestNamesStayText(t *testing.T) {
	const fileName = "-1+<img src=x>\x1b.ll"
	e := newExperiment("llvm", "none")
	file := measure(t, e, fileName, moduleWith(`void @"=SUM(1,\222\22)"`, `void @"</code><script>&"`, `void @" @x"`, "void @0"))
	report := e.Report([]*File{file}, []string{"<script>.ll"}, 0)
	var page, sheet, document, table strings.Builder
	for _, err := range []error{report.WriteHTML(&page), report.WriteCSV(&sheet), report.WriteJSON(&document), report.WriteTable(&table)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if found := regexp.MustCompile(`<script|<img|NaN|Inf\b|https?:|\x1b`).FindString(page.String()); found != "" {
		t.Errorf("the page has %q", found)
	}
	if !strings.Contains(page.String(), "&lt;/code&gt;&lt;script&gt;&amp;") {
		t.Error("the page lacks the function's name")
	}
	if strings.Contains(sheet.String()+table.String()+document.String(), "\x1b") {
		t.Error("an escape character would reach the terminal")
	}

	rows, err := csv.NewReader(strings.NewReader(sheet.String())).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var names []string
	for _, row := range rows[1+len(e.Variants):] {
		if names = append(names, row[1]); !strings.HasPrefix(row[0], "'-1+") {
			t.Errorf("the file is written as %q", row[0])
		}
	}
	if diff := cmp.Diff([]string{"0", "' @x", "</code><script>&", `'=SUM(1,"2")`}, slices.Compact(names)); diff != "" {
		t.Error(diff)
	}

	var parsed struct {
		Functions []struct{ File, Function string }
	}
	if err := json.Unmarshal([]byte(document.String()), &parsed); err != nil {
		t.Fatal(err)
	}
	if got := parsed.Functions[3]; got.File != fileName || got.Function != `=SUM(1,"2")` {
		t.Errorf("JSON has %+v", got)
	}
}

func TestChartsAreToScale(t *testing.T) {
	e := newExperiment("llvm")
	// The variants are llvm, llvm --prune, llvm(0) and llvm(0) --prune.
	page := e.Report([]*File{{Name: "f", Totals: functionWithCosts("", 20, 10, 40, 0).Results}}, nil, 0).page()
	if bars := page.Bars[0].Groups[0].Bars; bars[0].Percent != 100 || bars[1].Percent != 50 {
		t.Errorf("bars: %+v", bars)
	}
	var heights []float64
	for _, line := range page.Lines[0].Lines {
		for _, p := range line.Points {
			heights = append(heights, (plotBottom-p.Y)/(plotBottom-plotTop))
		}
	}
	if diff := cmp.Diff([]float64{1, 0.5, 0, 0.25}, heights); diff != "" {
		t.Error(diff)
	}
	if page.Best.String() != "llvm(0) --prune" || page.BestChange != "-100.0%" {
		t.Errorf("the best is %s, at %s", page.Best, page.BestChange)
	}
}

func TestSizesInEachObjectFormat(t *testing.T) {
	llc := testtools.LLVM(t, "llc")
	for _, target := range []struct {
		args  string
		frame uint64
	}{
		{"-mtriple=x86_64-linux", 8}, {"-mtriple=x86_64-linux -function-sections", 8}, {"-mtriple=aarch64_be-linux", 16},
		{"-mtriple=arm64-apple-macos", 32}, {"-mtriple=x86_64-apple-macos", 8}, {"-mtriple=x86_64-windows-msvc", 40},
	} {
		t.Run(target.args, func(t *testing.T) {
			t.Parallel()
			e := &Experiment{Config: pipeline.DefaultConfig(), Variants: []Variant{{Heuristic: "always"}}}
			e.LLC = &LLC{Path: llc, Args: strings.Fields(target.args), Timeout: time.Minute}
			file := measure(t, e, "f.ll", moduleWith(`void @"it's"`, "internal void @local", `void @"\01verbatim"`))
			// A record is a header, three constants, a base and a derived pointer, and no live-outs, padded twice.
			const header, entry, record = 16, 24, 88
			var code uint64
			for i, f := range file.Functions {
				sizes := f.Results[0].Sizes
				if sizes == nil || sizes.Frame != target.frame || sizes.StackMap != entry+record*uint64(i+1) || sizes.Code == 0 {
					t.Fatalf("%s: %+v", f.Ref, sizes)
				}
				code += sizes.Code
			}
			const padding = 2 * 15
			if total := file.Totals[0].Sizes; total.Frame != 3*target.frame || total.StackMap != header+3*entry+6*record || total.Code < code || total.Code > code+padding {
				t.Errorf("total: %+v, and the functions have %d bytes of code", total, code)
			}
		})
	}
}

func TestStatusLine(t *testing.T) {
	var early, due strings.Builder
	NewStatusLine(&early, time.Hour).Show("soon over")
	line := NewStatusLine(&due, 0)
	for _, text := range []string{"long", "ab", ""} {
		line.Show(text)
	}
	if want := "long\r    \rab\r  \r"; early.String() != "" || due.String() != want {
		t.Errorf("got %q and %q, want nothing and %q", early.String(), due.String(), want)
	}
}
