package rewritetest

import (
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/irdiff"
)

func hardCases(t *testing.T) []sample {
	return slices.Concat(readSamples(t, "hard-cases/*.ll"), readSamples(t, "hard-cases/variants/*.txtar"))
}

func (s sample) expectation() (kind, word string) {
	kind, word, _ = strings.Cut(strings.Join(s.header("expect"), "\n"), " ")
	return kind, word
}

func TestHardCases(t *testing.T) {
	relocate := regexp.MustCompile(`call .*@llvm\.experimental\.gc\.relocate`)
	for _, s := range hardCases(t) {
		t.Run(s.name, func(t *testing.T) {
			got := s.rewriteAndExamine(t)
			switch kind, word := s.expectation(); kind {
			case "rewrite", "same":
				if got.Messages != "" {
					t.Fatalf("want no message, got:\n%s", got.Messages)
				}
			case "error":
				wantMessage(t, got, diag.Error, word)
			case "unsafe":
				wantMessage(t, got, diag.Warning, word)
				strict := s.config(t)
				strict.Diagnostics = diag.Policy{}
				wantMessage(t, rewrite(t, s.source, strict), diag.Error, word)
			default:
				t.Fatalf("unknown expectation %q", kind)
			}
			for _, text := range s.header("min-relocates") {
				if least, err := strconv.Atoi(text); err != nil || len(relocate.FindAllString(got.Output, -1)) < least {
					t.Errorf("want at least %s relocates in:\n%s", text, got.Output)
				}
			}
			for key, wanted := range map[string]bool{"require": true, "forbid": false} {
				for _, pattern := range s.header(key) {
					if regexp.MustCompile(pattern).MatchString(got.Output) != wanted {
						t.Errorf("%s: %s does not hold of:\n%s", key, pattern, got.Output)
					}
				}
			}
		})
	}
}

func wantMessage(t *testing.T, got outcome, severity diag.Severity, word string) {
	t.Helper()
	message := regexp.MustCompile(fmt.Sprintf(`: %s: .*%s`, severity, regexp.QuoteMeta(word)))
	if !message.MatchString(got.Messages) || (got.Output == "") != (severity == diag.Error) {
		t.Fatalf("want a message that matches %q, got:\n%s", message, got.Messages)
	}
}

func TestHardCasesWithLLVM(t *testing.T) {
	opt, llc := testtools.LLVM(t, "opt"), testtools.LLVM(t, "llc")
	for _, s := range hardCases(t) {
		kind, _ := s.expectation()
		if kind == "error" {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			t.Parallel()
			config := s.config(t)
			got := rewrite(t, s.source, config)
			if warnsOfStaleness(got.Messages) && len(config.Strategies) == 0 && len(config.Passes) == 1 && s.header("unchecked") == nil {
				wantRejected(t, opt, s.source, config)
			}
			ours := got.Output
			for name := range config.Strategies { // LLVM does not know it; this one leaves open which pointers are managed
				ours = strings.ReplaceAll(ours, `gc "`+name+`"`, `gc "erlang"`)
			}
			if kind == "unsafe" || len(config.Strategies) > 0 {
				pipe(t, ours, opt, "-disable-output")
				return
			}
			pipe(t, ours, opt, "-disable-output", "-passes=verify<safepoint-ir>")
			pipe(t, ours, llc)
			if kind != "same" {
				return
			}
			theirs := pipe(t, s.source, opt, "-S", "-passes=rewrite-statepoints-for-gc")
			result, err := irdiff.Compare(irdiff.Input{Text: ours}, irdiff.Input{Text: theirs})
			if err != nil {
				t.Fatal(err)
			}
			for _, group := range result.Groups {
				t.Errorf("%s is not as opt has it: %v", group.Ref, group.Differences)
			}
		})
	}
}

// wantRejected holds the checker to what LLVM makes of a source, unless its pass crashes.
func wantRejected(t *testing.T, opt, source string, config pipeline.Config) {
	t.Helper()
	theirs, err := run(t, source, opt, "-S", "-passes=rewrite-statepoints-for-gc")
	if err == nil && objections(t, theirs, config) == "" {
		t.Errorf("the checker accepts LLVM's output:\n%s", theirs)
	}
}

func pipe(t *testing.T, input, program string, args ...string) string {
	t.Helper()
	output, err := run(t, input, program, args...)
	if err != nil {
		t.Fatalf("%v\non:\n%s", err, input)
	}
	return output
}

func run(t *testing.T, input, program string, args ...string) (string, error) {
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr, cmd.Env = strings.NewReader(input), &stderr, append(cmd.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%.400s", cmd, err, &stderr)
	}
	return string(output), nil
}
