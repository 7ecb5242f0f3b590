package explain

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"flag"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var update = flag.Bool("update", false, "rewrite the expected output")

func readFile(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func uniqueIDs() *pipeline.Config {
	config := pipeline.DefaultConfig()
	config.Diagnostics.TreatAll(diag.Shown)
	config.UniqueIDs = true
	return &config
}

func load(t testing.TB, source string, config *pipeline.Config) *pipeline.Input {
	t.Helper()
	input, err := pipeline.Load(source, config)
	if err != nil {
		t.Fatal(err)
	}
	return input
}

func explained(t testing.TB, source string, config *pipeline.Config, options Options) *Module {
	t.Helper()
	m, report, err := Explain(t.Context(), load(t, source, config), config, options)
	if err != nil {
		t.Fatal(err, report.Diagnostics)
	}
	return m
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestGolden(t *testing.T) {
	for _, name := range []string{"sum.txt", "sum.json", "made.txt", "awkward.txt"} {
		stem, format, _ := strings.Cut(name, ".")
		m := explained(t, readFile(t, stem+".ll"), uniqueIDs(), Options{File: stem + ".ll"})
		got := written(t, map[string]func(io.Writer) error{"txt": m.WriteText, "json": m.WriteJSON}[format])
		if *update {
			if err := os.WriteFile(filepath.Join("testdata", name), []byte(got), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		if diff := cmp.Diff(readFile(t, name), got); diff != "" {
			t.Errorf("%s: -want +got:\n%s", name, diff)
		}
	}
}

var awkwardNames = []string{`%"</script><!--"`, `%"say \22hi\22"`, `%"back\\slash\5CN"`, `%"größe 世界"`, `%"&lt; ; %7"`, `%"7"`}

func TestJSONKeepsNames(t *testing.T) {
	// Bytes that JSON cannot hold are escaped as LLVM would, so that names stay distinct.
	source := strings.ReplaceAll(readFile(t, "awkward.ll"), `%"7"`, "%\"\xff\x1b\n\"")
	var decoded Module
	if err := json.Unmarshal([]byte(written(t, explained(t, source, uniqueIDs(), Options{}).WriteJSON)), &decoded); err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, live := range decoded.Functions[0].Safepoints[0].Live {
		got = append(got, live.Name)
	}
	if diff := cmp.Diff(append(slices.Clone(awkwardNames[:5]), `%"\FF\1B\0A"`), got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestGraphvizShowsNames(t *testing.T) {
	dot := testtools.Program(t, "dot")
	for name, want := range map[string][]string{
		"awkward.ll": append([]string{`@"</script><img src=x onerror=document.title='run'>"`, "recomputed, cost 0"}, awkwardNames...),
		"made.ll":    {"<new.1>", "made for %1", `it is marked "gc-leaf-function"`},
	} {
		cmd := exec.CommandContext(t.Context(), dot, "-Tsvg")
		cmd.Stdin = strings.NewReader(written(t, explained(t, readFile(t, name), uniqueIDs(), Options{}).WriteDOT))
		svg, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		var shown []string
		for decoder := xml.NewDecoder(bytes.NewReader(svg)); ; {
			token, err := decoder.Token()
			if err != nil {
				break
			}
			if text, ok := token.(xml.CharData); ok {
				shown = append(shown, string(text))
			}
		}
		for _, text := range want {
			if !slices.Contains(shown, text) {
				t.Errorf("the picture of %s lacks the text %s", name, text)
			}
		}
	}
}

func TestLiveRanges(t *testing.T) {
	f := explained(t, readFile(t, "sum.ll"), uniqueIDs(), Options{ForHTML: true}).Functions[0]
	got := map[string][]span{}
	for i, v := range f.Values {
		for _, s := range f.before.Ranges[i] {
			got[v.Name] = append(got[v.Name], span{s[0] + f.Line, s[1] + f.Line})
		}
	}
	want := map[string][]span{
		"%a": {{4, 21}}, "%b": {{4, 8}}, "%a.data": {{6, 8}}, "%b.data": {{7, 8}},
		"%data": {{8, 21}}, "%data.base": {{8, 21}}, "%length": {{9, 23}}, "%slot": {{14, 16}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
