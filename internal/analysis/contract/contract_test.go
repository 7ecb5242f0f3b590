package contract_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rs4gc/rs4gc/internal/cmdline"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

const clean = "clean"

var expectation = regexp.MustCompile(`(?m)^; expect: (\S+)`)

func load(t *testing.T, source string, flags []string) (*pipeline.Input, *pipeline.Config) {
	t.Helper()
	opt, err := cmdline.ParseOpt(t.Context(), append(flags, "-Wno-error", "--max-diagnostics=0"), os.Stderr)
	if err != nil {
		t.Fatal(err)
	}
	input, err := pipeline.Load(source, &opt.Config)
	if err != nil {
		t.Fatal(err)
	}
	return input, &opt.Config
}

func rewrite(t *testing.T, source string, flags ...string) (output string, found []*diag.Diagnostic) {
	t.Helper()
	var out strings.Builder
	input, config := load(t, source, flags)
	report, err := pipeline.Run(t.Context(), input, &out, config)
	if err != nil {
		t.Fatal(err, report.Diagnostics)
	}
	return out.String(), report.Diagnostics
}

func checkRewritten(t *testing.T, source string, flags ...string) []*diag.Diagnostic {
	t.Helper()
	input, config := load(t, source, flags)
	report, err := pipeline.Check(t.Context(), input, config, check.New)
	if err != nil && !errors.Is(err, pipeline.ErrFailed) {
		t.Fatal(err)
	}
	return report.Diagnostics
}

func expect(t *testing.T, who, want string, found []*diag.Diagnostic) {
	t.Helper()
	isWanted := func(d *diag.Diagnostic) bool { return d.Name.String() == want }
	if want == clean && len(found) > 0 || want != clean && !slices.ContainsFunc(found, isWanted) {
		t.Errorf("%s: want %s, got %v", who, want, found)
	}
}

// TestInput takes each file of each archive through both forms of roots, and then through the checker.
// The archive's comment has the declarations. PTR is a GC pointer, and GC the attribute of a managed function.
func TestInput(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.txtar")
	if len(paths) == 0 {
		t.Fatal("there are no archives")
	}
	spell := strings.NewReplacer("PTR", "ptr addrspace(1)", " GC ", ` gc "statepoint-example" `, "LEAF", `"gc-leaf-function"`)
	header := func(source, key string) string {
		match := regexp.MustCompile(`(?m)^; ` + key + `: (.*)`).FindStringSubmatch(source)
		return append(match, "", "")[1]
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for _, file := range archive.Files {
			t.Run(file.Name, func(t *testing.T) {
				source := spell.Replace(string(file.Data) + string(archive.Comment))
				for _, roots := range []string{"relocate", "frame"} {
					flags, want := strings.Fields(header(source, "flags")), header(source, "expect")
					if own := header(source, "expect "+roots); own != "" {
						want = own
					}
					output, found := rewrite(t, source, append(flags, "--roots="+roots)...)
					expect(t, roots, want, found)
					if pattern := header(source, "require"); !regexp.MustCompile(pattern).MatchString(output) {
						t.Errorf("%s: %s does not match:\n%s", roots, pattern, output)
					}
					if found := checkRewritten(t, output, flags...); (len(found) == 0) != (want == clean) && header(source, "unchecked") == "" {
						t.Errorf("%s: want %s, and the checker finds %v in:\n%s", roots, want, found, output)
					}
				}
			})
		}
	}
}

// TestRewritten reads modules that have their statepoints. An expectation holds up to the next one.
func TestRewritten(t *testing.T) {
	paths, _ := filepath.Glob("testdata/rewritten/*.ll")
	if len(paths) == 0 {
		t.Fatal("there are no modules")
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		source, found := string(text), checkRewritten(t, string(text))
		marks := expectation.FindAllStringSubmatchIndex(source, -1)
		for i, mark := range marks {
			end := len(source)
			if i+1 < len(marks) {
				end = marks[i+1][0]
			}
			within := slices.DeleteFunc(slices.Clone(found), func(d *diag.Diagnostic) bool { return int(d.Pos) < mark[0] || int(d.Pos) >= end })
			expect(t, fmt.Sprintf("%s:%d", path, 1+strings.Count(source[:mark[0]], "\n")), source[mark[2]:mark[3]], within)
		}
	}
}

func TestNoDepthOfCallsIsTooGreat(t *testing.T) {
	const depth = 3000
	var source strings.Builder
	for i := range depth {
		fmt.Fprintf(&source, "define void @put%d(ptr %%s, i64 %%bits) gc \"statepoint-example\" {\ncall void @put%d(ptr %%s, i64 %%bits)\nret void\n}\n", i, i+1)
	}
	fmt.Fprintf(&source, `define void @put%d(ptr %%s, i64 %%bits) gc "statepoint-example" {
  %%at = getelementptr i8, ptr %%s, i64 8
  %%p = inttoptr i64 %%bits to ptr addrspace(1)
  store ptr addrspace(1) %%p, ptr %%at
  ret void
}
define void @f(ptr addrspace(1) %%p, ptr %%poll) gc "statepoint-example" {
  %%s = alloca [16 x i8]
  %%bits = ptrtoint ptr addrspace(1) %%p to i64
  call void @put0(ptr %%s, i64 %%bits)
  call void %%poll(ptr %%s)
  ret void
}`, depth)
	_, found := rewrite(t, source.String())
	expect(t, "relocate", diag.StaleSlot.String(), found)
	output, found := rewrite(t, source.String(), "--roots=frame")
	expect(t, "frame", clean, found)
	if !strings.Contains(output, "ptr %s, i32 520, i64 2") {
		t.Errorf("the second word of %%s is not reported:\n%s", output[strings.Index(output, "define void @f"):])
	}
	_, found = rewrite(t, strings.Replace(source.String(), "call void @put1(", "call void %s()\ncall void @put1(", 1), "--roots=frame")
	expect(t, "with a collection on the way", diag.StaleAddress.String(), found)
}
