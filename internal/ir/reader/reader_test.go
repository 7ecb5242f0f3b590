package reader_test

import (
	"bytes"
	"flag"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var update = flag.Bool("update", false, "rewrite the expected output in "+validPath)

const validPath = "testdata/valid.txtar"

// reprint reads a whole module and prints it.
func reprint(source string, options reader.Options) (string, error) {
	file, err := reader.Read(source, options)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	var f ir.Func
	var chunk printer.Chunk
	w := printer.NewWriter(&out, file.Module, printer.Options{DefaultAlign: options.Upgrade})
	bodies, p := file.NewBodyReader(), w.NewPrinter()
	for _, item := range file.Module.Items {
		if g := item.Global; g != nil && g.IsDefinedFunction() {
			if err := bodies.Read(g, &f); err != nil {
				return "", err
			}
			p.Print(&f, &chunk)
			if err := w.WriteBody(&chunk); err != nil {
				return "", err
			}
		}
	}
	err = w.Finish()
	return out.String(), err
}

type validCase struct{ name, source, want string }

func (c validCase) options() reader.Options {
	return reader.Options{Upgrade: strings.HasPrefix(c.name, "upgrade-")}
}

func validCases(t testing.TB) (header []byte, cases []validCase) {
	archive, err := txtar.ParseFile(validPath)
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		if name, ok := strings.CutSuffix(file.Name, ".ll"); ok {
			cases = append(cases, validCase{name: name, source: string(file.Data)})
		}
		cases[len(cases)-1].want = string(file.Data)
	}
	return archive.Comment, cases
}

func mustReprint(t *testing.T, source string, options reader.Options) string {
	t.Helper()
	text, err := reprint(source, options)
	if err != nil {
		t.Fatalf("%s", describe(source, err))
	}
	return text
}

func TestValid(t *testing.T) {
	header, cases := validCases(t)
	updated := &txtar.Archive{Comment: header}
	for _, c := range cases {
		updated.Files = append(updated.Files, txtar.File{Name: c.name + ".ll", Data: []byte(c.source)})
		t.Run(c.name, func(t *testing.T) {
			got := mustReprint(t, c.source, c.options())
			if got != c.source {
				updated.Files = append(updated.Files, txtar.File{Name: c.name + ".out", Data: []byte(got)})
			}
			if diff := cmp.Diff(c.want, got); diff != "" && !*update {
				t.Errorf("-want +got:\n%s", diff)
			}
			if diff := cmp.Diff(got, mustReprint(t, got, c.options())); diff != "" {
				t.Errorf("the output is not a fixed point:\n%s", diff)
			}
		})
	}
	if *update {
		if err := os.WriteFile(validPath, txtar.Format(updated), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

// TestValidMeansTheSameToLLVM holds the expected outputs to an outside judge.
func TestValidMeansTheSameToLLVM(t *testing.T) {
	opt := testtools.LLVM(t, "opt")
	predecessors := regexp.MustCompile(` *; preds = .*`)
	canonical := func(t *testing.T, text string) string {
		var complaints bytes.Buffer
		cmd := exec.Command(opt, "-S")
		cmd.Stdin, cmd.Stderr = strings.NewReader(text), &complaints
		out, err := cmd.Output()
		if err != nil || complaints.Len() > 0 {
			t.Fatalf("opt: %v\n%s", err, &complaints)
		}
		return predecessors.ReplaceAllString(string(out), "")
	}
	_, cases := validCases(t)
	for _, c := range cases {
		if strings.HasPrefix(c.name, "old-") || strings.HasPrefix(c.name, "new-") {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(canonical(t, c.source), canonical(t, c.want)); diff != "" {
				t.Errorf("-input +output:\n%s", diff)
			}
		})
	}
}

func TestLayoutOfTheSourceDoesNotMatter(t *testing.T) {
	layouts := map[string]*strings.Replacer{
		"CRLF":           strings.NewReplacer("\n", "\r\n"),
		"CR":             strings.NewReplacer("\n", "\r"),
		"tabs":           strings.NewReplacer(", ", ",\t", " = ", "\t=\t"),
		"blank lines":    strings.NewReplacer("\n", "  \n\n"),
		"Latin-1 remark": strings.NewReplacer("\n", " ; caf\xe9 \" {\n"),
	}
	_, cases := validCases(t)
	for _, c := range cases {
		if c.name == "block-addresses" { // its strings span lines
			continue
		}
		for name, layout := range layouts {
			if diff := cmp.Diff(c.want, mustReprint(t, layout.Replace(c.source), c.options())); diff != "" {
				t.Errorf("%s with %s: -want +got:\n%s", c.name, name, diff)
			}
		}
		if mustReprint(t, strings.TrimSuffix(c.source, "\n"), c.options()) != c.want {
			t.Errorf("%s changes without its final newline", c.name)
		}
	}
}

func TestWillEditNamesAddressedBlocksAndDropsUseListOrders(t *testing.T) {
	const source = `@g = global ptr blockaddress(@f, %1)
define void @f(i8 %x) {
  br label %1
1:
  %addressed.1 = add i8 %x, %x
  ret void
  uselistorder i8 %x, { 1, 0 }
}
uselistorder ptr @f, { 1, 0 }
`
	const want = `@g = global ptr blockaddress(@f, %addressed.addressed.1)

define void @f(i8 %x) {
  br label %addressed.addressed.1

addressed.addressed.1:
  %addressed.1 = add i8 %x, %x
  ret void
}
`
	if diff := cmp.Diff(want, mustReprint(t, source, reader.Options{WillEdit: true})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestDebugRecordsMoveBelowPhis(t *testing.T) {
	const (
		head   = "define void @f() {\ne:\n  br label %b\n\nb:\n"
		tail   = "  ret void\n}\n\n!0 = !{}\n"
		p, q   = "  %p = phi i8 [ 0, %e ]\n", "  %q = phi i8 [ 1, %e ]\n"
		first  = "    #dbg_value(i8 0, !0, !DIExpression(), !0)\n"
		second = "    #dbg_value(i8 %p, !0, !DIExpression(), !0)\n"
	)
	if diff := cmp.Diff(head+p+q+first+second+tail, mustReprint(t, head+first+p+second+q+tail, reader.Options{})); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// FuzzRead checks that whatever is read prints as text that reads and prints the same.
func FuzzRead(f *testing.F) {
	_, cases := validCases(f)
	for i, c := range cases {
		f.Add(c.source, c.options().Upgrade, i%3 == 0)
	}
	f.Fuzz(func(t *testing.T, source string, upgrade, willEdit bool) {
		options := reader.Options{Upgrade: upgrade, WillEdit: willEdit}
		first, err := reprint(source, options)
		if err != nil {
			if at, located := position(err); !located || at < 0 || at > len(source) {
				t.Fatalf("the error has no place in the source: %v", err)
			}
			return
		}
		second, err := reprint(first, options)
		if err != nil {
			t.Fatalf("%s\nin the output:\n%s", describe(first, err), first)
		}
		if first != second {
			t.Fatalf("first output:\n%s\nsecond output:\n%s", first, second)
		}
	})
}
