package stackmap_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
)

// withRuns returns a map of so many calls, at each of which an array of so many pointers is live.
func withRuns(calls int, pointers int64) *stackmap.Map {
	run := stackmap.Run{First: stackmap.Location{Kind: stackmap.Indirect, Size: 8, Register: 7}, Count: pointers, Stride: 8}
	record := stackmap.Record{Locations: stackmap.Statepoint{}.Locations(), Runs: []stackmap.Run{run}}
	return &stackmap.Map{Functions: []stackmap.Function{{Records: slices.Repeat([]stackmap.Record{record}, calls)}}}
}

func TestExpansionHasLimits(t *testing.T) {
	for _, c := range []struct {
		calls    int
		pointers int64
		refusal  string
	}{
		{1, 32766, ""},
		{1, 32767, "needs 65537 locations"},
		{16, stackmap.MaxRunSlots / 16, ""},
		{17, stackmap.MaxRunSlots / 16, "more than 262144 pairs"},
	} {
		_, _, err := withRuns(c.calls, c.pointers).Expanded()
		if (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%d calls with %d pointers: got %v, want %q", c.calls, c.pointers, err, c.refusal)
		}
	}
}

func TestOnlyATableWithRunsIsOfVersion2(t *testing.T) {
	plain := withRuns(1, 2)
	plain.Functions[0].Records[0].Runs = nil
	for version, m := range map[byte]*stackmap.Map{1: plain, 2: withRuns(400, 1<<24)} {
		encoding, err := packed.Encode(m)
		if err != nil {
			t.Fatal(err)
		}
		if table := encoding.Table(); table[0] != version || len(table) > 32 {
			t.Errorf("want a short table of version %d, got %v", version, table)
		}
	}
}
