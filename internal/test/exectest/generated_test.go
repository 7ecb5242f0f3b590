package exectest

import (
	"flag"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/progen"
)

var (
	programs  = flag.Uint64("programs", 40, "how many programs each campaign generates")
	firstSeed = flag.Uint64("first-seed", 0, "the seed of the first program")
	batchSize = flag.Uint64("batch", 10, "how many programs in a row share a recipe and an executable; 100 is cheaper")
	features  progen.Features
)

func init() {
	flag.Var(&features, "features", "`list` of what programs may use in place of their campaign's, such as all,-vectors or llvm,slots")
}

// batches returns the seeds asked for, by the number of their batch.
func batches(count uint64) map[uint64][]uint64 {
	seeds := map[uint64][]uint64{}
	for seed := *firstSeed; seed < *firstSeed+count; seed++ {
		seeds[seed / *batchSize] = append(seeds[seed / *batchSize], seed)
	}
	return seeds
}

// A tally counts the verdicts of batches that run in parallel.
type tally struct {
	mu       sync.Mutex
	outcomes [failed + 1]int
	messages map[string][]uint64 // the seeds that drew one, by kind of message
}

var particulars = regexp.MustCompile(`[%@][\w.]+|\d+`)

func (y *tally) add(seed uint64, v verdict) {
	y.mu.Lock()
	defer y.mu.Unlock()
	y.outcomes[v.outcome]++
	if v.outcome == refused || v.outcome == disputed {
		kind := fmt.Sprintf("%.140s", particulars.ReplaceAllString(v.detail, "_"))
		y.messages[kind] = append(y.messages[kind], seed)
	}
}

func (y *tally) report(t *testing.T, refusedPercent int) {
	for _, kind := range slices.Sorted(maps.Keys(y.messages)) {
		seeds := y.messages[kind]
		t.Logf("%d, such as %v: %s", len(seeds), seeds[:min(3, len(seeds))], kind)
	}
	n := y.outcomes
	total := n[right] + n[refused] + n[disputed] + n[failed]
	t.Logf("%d programs: %d right, %d refused (%.1f%%), %d right but disputed by check, %d wrong; and %d that opt spoilt",
		total, n[right], n[refused], 100*float64(n[refused])/float64(max(total, 1)), n[disputed], n[failed], n[spoilt])
	total = max(total, 100) // a share of fewer is mostly chance
	if 100*n[refused] > refusedPercent*total {
		t.Errorf("more than %d%% of the programs are refused", refusedPercent)
	}
	if 100*n[spoilt] > total {
		t.Errorf("opt spoils %d more, which suggests that the generator writes undefined programs", n[spoilt])
	}
	// Check validates the rewrite by analyses of its own, which cannot be cautious in quite the same places.
	const disputedPercent = 2
	if 100*n[disputed] > disputedPercent*total {
		t.Errorf("the rewrite and check disagree about more than %d%% of the programs", disputedPercent)
	}
}

func TestGeneratedPrograms(t *testing.T) {
	for _, c := range slices.Concat(campaigns, linkedCampaigns) {
		count := *programs
		if c.machine != nil {
			count = *crossPrograms
		}
		if !c.machine.isWanted() {
			continue
		}
		if features != 0 {
			c.features = features
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			tools := toolchainFor(t, c.machine)
			counts := tally{messages: map[string][]uint64{}}
			t.Cleanup(func() { counts.report(t, c.refusedPercent) })
			for number, seeds := range batches(count) {
				t.Run(fmt.Sprint(seeds[0]), func(t *testing.T) {
					t.Parallel()
					b := newBatch(t, tools, c.recipe(number), seeds)
					for seed, v := range b.judge() {
						counts.add(seed, v)
						if v.outcome == disputed || v.outcome == spoilt {
							t.Logf("-first-seed=%d with %s; see %s\n%s", seed, b.recipe, b.save(seed), v.detail)
						}
						if v.outcome == failed {
							t.Errorf("-batch=%d -first-seed=%d -programs=1 fails with %s; see %s\n%s", *batchSize, seed, b.recipe, b.save(seed), v.detail)
						}
					}
				})
			}
		})
	}
}

// TestProgramsAreWellDefined guards the generator: a program that relied on an undefined
// value would be likely to change its checksum under LLVM's optimizer.
func TestProgramsAreWellDefined(t *testing.T) {
	options := progen.Options{Features: ^progen.Features(0), Swarm: true, Target: progen.ImpliedLayout, Reference: true}
	seeds := make([]uint64, 1+*programs/4)
	for i := range seeds {
		seeds[i] = *firstSeed + uint64(i)
	}
	b := newBatch(t, newToolchain(t), recipe{Options: options}, seeds)
	want := b.reference(seeds)
	got, err := b.runOptimized("-O2")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.Join(want, ""), got.stdout); diff != "" {
		t.Errorf("seeds and checksums, -plain +optimized:\n%s", diff)
	}
}
