package main

import (
	"encoding/xml"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
	"github.com/rogpeppe/go-internal/testscript"
)

// The stand-ins let the harness be tested without LLVM.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"bench":  main,
		"silent": func() {},
		"stuck":  func() { time.Sleep(time.Minute) },
		"broken": func() { os.Exit(3) },
		"writer": func() {
			if os.WriteFile(os.Args[len(os.Args)-1], []byte("output"), 0o666) != nil {
				os.Exit(1)
			}
		},
	})
}

func TestCommands(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "testdata"}) }

func TestComparisonTable(t *testing.T) {
	var got strings.Builder
	printTable(&got, comparisonRows([]measurement{
		{name: "a", inputBytes: 2e3, copyOutput: 0.001, ours: cost{wall: 0.5, cpu: 1, memory: 1e7}, opt: cost{wall: 1, cpu: 1, memory: 5e7}},
		{name: "b", inputBytes: 3e6, copyOutput: 0.02, ours: cost{wall: 1, cpu: 2}, opt: cost{wall: 8, cpu: 8, timedOut: true}},
	}), true)
	const want = `| workload       |   input | copy output | rs4gc wall | opt wall |  ratio | rs4gc CPU | opt CPU |  ratio | rs4gc memory | opt memory | ratio |
|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|--:|
| a              | 2.00 kB |     1.00 ms |     500 ms |   1.00 s |  2.00x |    1.00 s |  1.00 s |  1.00x |      10.0 MB |    50.0 MB | 5.00x |
| b              | 3.00 MB |     20.0 ms |     1.00 s |  >8.00 s | >8.00x |    2.00 s | >8.00 s | >4.00x |            - |          - |     - |
| geometric mean |         |             |            |          | >4.00x |           |         | >2.00x |              |            |     - |
`
	if diff := cmp.Diff(want, got.String()); diff != "" {
		t.Error(diff)
	}
}

func TestGrowthIsRelativeToTheSmallestScale(t *testing.T) {
	got := growthCells(cost{wall: 2, cpu: 3, memory: 8e7}, cost{wall: 1, cpu: 0.25, memory: 1e7})
	if diff := cmp.Diff([]string{"2.00 s", "3.00 s", "12.0x", "80.0 MB", "8.00x"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 2, 4}); odd != 2 || even != 3 {
		t.Errorf("got %g and %g, want 2 and 3", odd, even)
	}
}

func TestChartPlacesEachMeasurement(t *testing.T) {
	var svg struct {
		Labels  []string `xml:"g>text"`
		Markers []struct {
			Y    float64 `xml:"cy,attr"`
			Fill string  `xml:"fill,attr"`
		} `xml:"g>circle"`
	}
	if err := xml.Unmarshal(drawChart([]series{{
		{name: "<a>", inputBytes: 1e5, ours: cost{wall: 0.1}, opt: cost{wall: 10, timedOut: true}},
		{name: "<a>", inputBytes: 1e6, ours: cost{wall: 1}},
	}}), &svg); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff([]string{"<a>", "100 ms", "1 s", "10 s", "100 s", "100 kB", "300 kB", "1 MB"}, svg.Labels); diff != "" {
		t.Error(diff)
	}
	if m := svg.Markers; len(m) != 3 || m[0].Y != 50 || m[0].Fill != "#ffffff" || m[1].Y != 150 || m[2].Y != 100 {
		t.Errorf("markers: %+v", m)
	}
}

func TestCommittedProfileHoldsNoPaths(t *testing.T) {
	data, err := os.ReadFile("../cmd/rs4gc/default.pgo")
	if err != nil {
		t.Fatal(err)
	}
	committed, err := profile.ParseData(data)
	if err != nil {
		t.Fatal(err)
	}
	for _, mapping := range committed.Mapping {
		if mapping.File != "" {
			t.Errorf("it names the program %s", mapping.File)
		}
	}
	for _, function := range committed.Function {
		if path.IsAbs(function.Filename) {
			t.Fatalf("it names the file %s", function.Filename)
		}
	}
}
