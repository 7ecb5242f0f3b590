package rewritetest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

const testdata = "../../../testdata"

// A sample is one module, with a header of comments that says how to treat it.
type sample struct{ name, source string }

// readSamples reads the files that match a pattern. An archive gives a sample for each file in it.
func readSamples(t *testing.T, pattern string) (samples []sample) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(testdata, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files match %s: %v", pattern, err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		name, extension, _ := strings.Cut(filepath.Base(path), ".")
		if extension == "ll" {
			samples = append(samples, sample{name, string(text)})
			continue
		}
		archive := txtar.Parse(text)
		for _, file := range archive.Files {
			samples = append(samples, sample{name + "/" + file.Name, string(file.Data) + string(archive.Comment)})
		}
	}
	return samples
}

// header returns the values of the lines "; key: value".
func (s sample) header(key string) (values []string) {
	for _, match := range regexp.MustCompile(`(?m)^; `+key+`: (.*?) *$`).FindAllStringSubmatch(s.source, -1) {
		values = append(values, match[1])
	}
	return values
}

// config reads the header "flags" as rs4gc opt -Wno-error would, so that there is output to examine.
func (s sample) config(t *testing.T) pipeline.Config {
	t.Helper()
	opt, err := cmdline.ParseOpt(t.Context(), strings.Fields(strings.Join(s.header("flags"), " ")), os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	opt.Config.CheckGraph, opt.Config.Jobs = true, 1
	opt.Config.Diagnostics.TreatAll(diag.Shown)
	return opt.Config
}

// An outcome has no output if the rewrite failed. Messages has a line for each diagnostic.
type outcome struct{ Output, Messages string }

func load(t *testing.T, source string, config *pipeline.Config) *pipeline.Input {
	t.Helper()
	input, err := pipeline.Load(source, config)
	if located := (*diag.Diagnostic)(nil); errors.As(err, &located) {
		t.Fatal(describe(source, located))
	} else if err != nil {
		t.Fatal(err)
	}
	return input
}

func describe(source string, diagnostics ...*diag.Diagnostic) string {
	var text strings.Builder
	locator := diag.Locator{Source: source}
	for _, d := range diagnostics {
		at := locator.Locate(d.Pos)
		fmt.Fprintf(&text, "%d:%d: %s: %s", at.Line, at.Column, d.Severity, d.Message)
		if d.Name != diag.NoName {
			fmt.Fprintf(&text, " [-W%s]", d.Name)
		}
		text.WriteByte('\n')
		if d.Severity == diag.Warning && d.Name == diag.NoName {
			text.WriteString("internal error: that warning has no name\n")
		}
	}
	return text.String()
}

func rewrite(t *testing.T, source string, config pipeline.Config) outcome {
	t.Helper()
	var output strings.Builder
	report, err := pipeline.Run(t.Context(), load(t, source, &config), &output, &config)
	if errors.Is(err, pipeline.ErrFailed) {
		output.Reset()
	} else if err != nil {
		t.Fatal(err)
	}
	return outcome{output.String(), describe(source, report.Diagnostics...)}
}

// rewriteAndExamine also tests what must hold of every rewrite.
func (s sample) rewriteAndExamine(t *testing.T) outcome {
	t.Helper()
	config := s.config(t)
	got := rewrite(t, s.source, config)
	if strings.Contains(got.Messages, "internal error") {
		t.Fatal(got.Messages)
	}
	config.Jobs = 16
	if diff := cmp.Diff(got, rewrite(t, s.source, config)); diff != "" {
		t.Errorf("16 workers give another result than 1:\n%s", diff)
	}
	if got.Output == "" {
		return got
	}
	config.Passes = []pipeline.Pass{pipeline.RewriteStatepoints} // polls are placed once
	again := rewrite(t, got.Output, config)
	if diff := cmp.Diff(withoutGroups(got.Output), withoutGroups(again.Output)); diff != "" {
		t.Errorf("a second run changes the output:\n%s", diff)
	}
	if warnsOfStaleness(got.Messages) && objections(t, got.Output, config) == "" && s.header("unchecked") == nil {
		t.Errorf("the checker accepts what draws:\n%s", got.Messages)
	}
	// Calls that are left alone on request are faults to the checker.
	if got.Messages != "" || config.Rewrite.RequireDeopt {
		return got
	}
	if again.Messages != "" {
		t.Errorf("a second run complains:\n%s", again.Messages)
	}
	if s.header("unchecked") != nil {
		return got
	}
	if found := objections(t, got.Output, config); found != "" {
		t.Errorf("the checker finds:\n%s\n%s", found, got.Output)
	}
	return got
}

// objections returns what the checker says of rewritten IR.
func objections(t *testing.T, rewritten string, config pipeline.Config) string {
	t.Helper()
	report, err := pipeline.Check(t.Context(), load(t, rewritten, &config), &config, check.New)
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		t.Fatal(err)
	}
	return describe(rewritten, report.Diagnostics...)
}

// warnsOfStaleness reports a warning about the pointers, as opposed to one about the target or the tools.
func warnsOfStaleness(messages string) bool {
	return slices.ContainsFunc([]diag.Name{
		diag.StaleSlot, diag.StaleAddress, diag.Unrelocated, diag.ReturnsTwice, diag.InteriorInSlot, diag.InteriorFromInteger,
		diag.InteriorDeopt, diag.InteriorHandover, diag.FalseLeaf, diag.MissingGC, diag.InFunclet,
	}, func(name diag.Name) bool { return strings.Contains(messages, "[-W"+name.String()+"]") })
}
