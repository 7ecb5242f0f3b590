package exectest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var (
	programs    = flag.Uint64("programs", 100, "how many programs to generate")
	firstSeed   = flag.Uint64("first-seed", 1, "the seed of the first program")
	allFlagSets = flag.Bool("all-flag-sets", false, "try every program under every heuristic, not under a quarter of them")
	features    = progen.All
)

func init() {
	flag.Var(&features, "features", "`list` of what programs may use, such as all,-vectors or llvm,slots")
}

// batchSize programs share an executable, to spread the cost of starting the tools.
const batchSize = 25

// Within so many batches, each set of flags has had one.
const turns = 4

// A batch is a module of generated programs, and what it prints when nothing moves.
type batch struct {
	toolchain
	dir, input string
	want       string
}

func newBatch(t *testing.T, c toolchain, dir string, seeds []uint64, features progen.Features) (batch, error) {
	t.Helper()
	input := write(t, filepath.Join(dir, "input.ll"), progen.Module(seeds, progen.Options{Features: features}))
	reference := write(t, filepath.Join(dir, "reference.ll"), progen.Module(seeds, progen.Options{Features: features, Reference: true}))
	got, err := c.run(reference, still)
	if lines := strings.Count(got.stdout, "\n"); err == nil && lines != len(seeds) {
		err = fmt.Errorf("the reference prints %d checksums for %d programs", lines, len(seeds))
	}
	return batch{c, dir, input, got.stdout}, err
}

// check runs a rewritten form of the batch with every object moving at every safepoint.
func (b batch) check(rewritten string) error {
	got, err := b.run(rewritten, stress)
	if err == nil && got.stdout != b.want {
		err = fmt.Errorf("seeds and checksums are\n%sbut with nothing moving they are\n%s", got.stdout, b.want)
	}
	return err
}

func (b batch) rewriteAndCheck(rewriter []string) error {
	rewritten := filepath.Join(b.dir, "rewritten.ll")
	if err := rewrite(rewriter, b.input, rewritten); err != nil {
		return err
	}
	return b.check(rewritten)
}

// trySeeds checks programs in a folder of their own, and keeps it if they fail.
func trySeeds(t *testing.T, c toolchain, seeds []uint64, rewriter []string) error {
	t.Helper()
	dir, err := os.MkdirTemp("", fmt.Sprintf("rs4gc-seed-%d-", seeds[0]))
	if err != nil {
		t.Fatal(err)
	}
	b, err := newBatch(t, c, dir, seeds, features)
	if err == nil {
		err = b.rewriteAndCheck(rewriter)
	}
	if err != nil {
		return fmt.Errorf("-first-seed=%d -programs=%d fails; its files are in %s\n%w", seeds[0], len(seeds), dir, err)
	}
	return os.RemoveAll(dir)
}

func seedRange(first, count uint64) []uint64 {
	seeds := make([]uint64, count)
	for i := range seeds {
		seeds[i] = first + uint64(i)
	}
	return seeds
}

func TestGeneratedPrograms(t *testing.T) {
	c := newToolchain(t)
	for seeds := range slices.Chunk(seedRange(*firstSeed, *programs), batchSize) {
		t.Run(fmt.Sprintf("seeds %d-%d", seeds[0], seeds[len(seeds)-1]), func(t *testing.T) {
			t.Parallel()
			b, referenceErr := newBatch(t, c, t.TempDir(), seeds, features)
			for i, set := range flagSets {
				// The default gets every batch, and the others take turns.
				if i > 0 && !*allFlagSets && i%turns != int(seeds[0]-*firstSeed)/batchSize%turns {
					continue
				}
				t.Run(set.name, func(t *testing.T) {
					rewriter := rewriter(t, set.flags...)
					err := referenceErr
					if err == nil {
						err = b.rewriteAndCheck(rewriter)
					}
					if err == nil {
						return
					}
					// Name one program if one fails alone, or else keep the whole batch.
					for _, suspects := range append(slices.Collect(slices.Chunk(seeds, 1)), seeds) {
						if err := trySeeds(t, c, suspects, rewriter); err != nil {
							t.Fatal(err)
						}
					}
					t.Fatalf("a failure did not recur: %v", err)
				})
			}
		})
	}
}

// TestProgramsAreWellDefined guards the generator: a program that relied on an undefined
// value would be likely to change its checksum under LLVM's optimizer.
func TestProgramsAreWellDefined(t *testing.T) {
	c := newToolchain(t)
	opt := testtools.LLVM(t, "opt")
	b, err := newBatch(t, c, t.TempDir(), seedRange(*firstSeed, 1+*programs/10), features)
	if err != nil {
		t.Fatal(err)
	}
	optimized := filepath.Join(b.dir, "optimized.ll")
	if _, err := command(nil, opt, "-S", "-O1", filepath.Join(b.dir, "reference.ll"), "-o", optimized); err != nil {
		t.Fatal(err)
	}
	got, err := c.run(optimized, still)
	if err != nil {
		t.Fatal(err)
	}
	if got.stdout != b.want {
		t.Errorf("optimized, the programs print\n%sand not\n%s", got.stdout, b.want)
	}
}
