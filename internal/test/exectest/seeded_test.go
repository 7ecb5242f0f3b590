package exectest

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/tool/check"
)

var seededPrograms = flag.Uint64("seeded-programs", 8, "how many programs of each form get faults seeded in them")

// A seeding spoils one line of a function, which it is given as a copy. It reports whether it applied.
type seeding struct {
	name  string
	spoil func(body []string, line int, random *rand.Rand) bool
}

// swapsPointers reports whether a seeding may make a load give another live pointer. The result is
// then a sound rewrite of another program, which nothing but the names of values could tell from ours.
func (s seeding) swapsPointers() bool { return s.name == "wrong word" || s.name == "dropped store" }

// replacing is a seeding that changes the first group of a pattern. It leaves the line if choose returns "".
func replacing(name, pattern string, choose func(groups, body []string, random *rand.Rand) string) seeding {
	compiled := regexp.MustCompile(pattern)
	return seeding{name, func(body []string, line int, random *rand.Rand) bool {
		at := compiled.FindStringSubmatchIndex(body[line])
		if at == nil {
			return false
		}
		groups := compiled.FindStringSubmatch(body[line])
		replacement := choose(groups, body, random)
		body[line] = body[line][:at[2]] + replacement + body[line][at[3]:]
		return replacement != "" && replacement != groups[1]
	}}
}

// anyMatch returns the first group of a pattern from some line, or "".
func anyMatch(body []string, pattern string, random *rand.Rand) string {
	found := regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(body, "\n"), -1)
	if len(found) == 0 {
		return ""
	}
	return found[random.IntN(len(found))][1]
}

const pointerType = `(ptr addrspace\(1\)|<\d+ x ptr addrspace\(1\)>)`

var relocateSeedings = []seeding{
	replacing("dropped relocate", `= (call coldcc `+pointerType+` \S+gc\.relocate.*, (%\S+)\))$`, func(g, _ []string, _ *rand.Rand) string {
		return fmt.Sprintf("getelementptr i8, %s %s, i64 0", g[2], g[3])
	}),
	replacing("own base", `gc\.relocate.*, i32 (\d+), i32 (\d+)\)`, func(g, _ []string, _ *rand.Rand) string { return g[2] }),
	replacing("swapped indices", `gc\.relocate.*, (i32 (\d+), i32 (\d+))\)`, func(g, _ []string, _ *rand.Rand) string {
		return "i32 " + g[3] + ", i32 " + g[2]
	}),
	replacing("other base", `gc\.relocate\S+\(token \S+, i32 (\d+)`, func(g, body []string, random *rand.Rand) string {
		return anyMatch(body, regexp.QuoteMeta(strings.TrimSuffix(g[0], g[1]))+`(\d+)`, random)
	}),
	replacing("stale use", `(?:getelementptr i8,|store|icmp \w+) `+`ptr addrspace\(1\) ((%\w+)\.relocated\d*),`, func(g, _ []string, _ *rand.Rand) string { return g[2] }),
	replacing("swapped base select", `\.base\d* = select [^,]*, (`+pointerType+` (%\S+), `+pointerType+` (%\S+)),`, func(g, _ []string, _ *rand.Rand) string {
		return g[2] + " " + g[5] + ", " + g[2] + " " + g[3]
	}),
	replacing("null in a base phi", `\.base\d* = phi ptr addrspace\(1\) \[ (%[\w.]+),`, func([]string, []string, *rand.Rand) string { return "null" }),
}

var storeAddress = regexp.MustCompile(`^  store .*, ptr (%[\w.]+),`)

var frameSeedings = []seeding{
	replacing("flipped mask bit", `ptr %gc\.frame, i32 \d+, i64 (\d+)`, func(g, _ []string, random *rand.Rand) string {
		mask, _ := strconv.ParseUint(g[1], 10, 63)
		return fmt.Sprint(mask ^ 1<<random.IntN(len(strconv.FormatUint(mask, 2))))
	}),
	{"dropped store", func(body []string, line int, _ *rand.Rand) bool {
		address := storeAddress.FindStringSubmatch(body[line])
		body[line] = ""
		return address != nil && (address[1] == "%gc.frame" || strings.HasPrefix(body[line-1], "  "+address[1]+" = getelementptr i8, ptr %gc.frame,"))
	}},
	replacing("dropped load", `^  ((%\S+)(\.reloaded\d*) = load `+pointerType+`.*)`, func(g, _ []string, _ *rand.Rand) string {
		return fmt.Sprintf("%s%s = getelementptr i8, %s %[1]s, i64 0", g[2], g[3], g[4])
	}),
	{"hoisted load", func(body []string, line int, _ *rand.Rand) bool {
		if !strings.Contains(body[line], ".reloaded") || !strings.Contains(body[line], " = load ") {
			return false
		}
		first := line
		if strings.Contains(body[line-1], "ptr %gc.frame, i64") {
			first--
		}
		for above := first - 1; strings.HasPrefix(body[above], "  "); above-- {
			if strings.Contains(body[above], "= call token") {
				copy(body[above:], slices.Concat(body[first:line+1], body[above:first]))
				return true
			}
		}
		return false
	}},
	replacing("wrong word", `= getelementptr i8, ptr %gc\.frame, i64 (\d+)`, func(_, body []string, random *rand.Rand) string {
		return anyMatch(body, `= getelementptr i8, ptr %gc\.frame, i64 (\d+)`, random)
	}),
}

var liveStore = regexp.MustCompile(`^  %\d+ = getelementptr i8, ptr %gc\.frame, i64 8$`)

func dropping(name string, applies func(body []string, line int) bool) seeding {
	return seeding{name, func(body []string, line int, _ *rand.Rand) bool {
		isApplied := applies(body, line)
		body[line] = ""
		return isApplied
	}}
}

var linkedSeedings = []seeding{
	{"flipped mask bit", func(body []string, line int, random *rand.Rand) bool {
		var width, mask uint64
		_, err := fmt.Sscanf(body[line], "  store i%d %d,", &width, &mask)
		flipped := mask ^ 2<<random.IntN(len(strconv.FormatUint(mask>>1, 2)))
		body[line] = strings.Replace(body[line], fmt.Sprintf(" %d,", mask), fmt.Sprintf(" %d,", flipped), 1)
		return err == nil && liveStore.MatchString(body[line-1])
	}},
	dropping("dropped mask", func(body []string, line int) bool { return liveStore.MatchString(body[line-1]) }),
	dropping("dropped link", func(body []string, line int) bool {
		return strings.Contains(body[line], "store ptr %gc.frame, ptr @rs4gc_chain")
	}),
	dropping("dropped unlink", func(body []string, line int) bool {
		return strings.Contains(body[line], ", ptr @rs4gc_chain") && strings.Contains(body[line-1], "= load ptr, ptr %gc.")
	}),
}

// isAccepted is rs4gc check --Werror. A module that is not valid IR gives an error.
func isAccepted(t *testing.T, source string) (bool, error) {
	config := &pipeline.Config{Jobs: 1}
	input, err := pipeline.Load(source, config)
	if err != nil {
		return false, err
	}
	if _, err := pipeline.Run(t.Context(), input, nil, config); err != nil {
		return false, err
	}
	input, _ = pipeline.Load(source, config)
	report, err := pipeline.Check(t.Context(), input, config, check.New)
	return err == nil && report.Warnings == 0, nil
}

// TestCheckMissesNoSeededFault spoils a right rewrite line by line, and keeps each change that check accepts.
// Many are harmless, such as a dropped relocate that nothing uses. If all are, the program still runs right.
func TestCheckMissesNoSeededFault(t *testing.T) {
	tools := newToolchain(t)
	for _, form := range []struct {
		name     string
		features progen.Features
		flags    []string
		seedings []seeding
		target   progen.Target
	}{
		// A base query makes the base a value of the program, which is not the checker's business.
		{"relocates", (progen.All | progen.Relays | progen.VectorCalls) &^ progen.BaseQueries, []string{"--remat=none"}, relocateSeedings, progen.NoTarget},
		{"frame", progen.All | progen.CxxExceptions, []string{frameRoots}, frameSeedings, progen.NoTarget},
		{"linked", progen.All&^progen.Deopt | progen.CxxExceptions, []string{linkedRoots}, linkedSeedings, progen.ImpliedLayout},
	} {
		t.Run(form.name, func(t *testing.T) {
			t.Parallel()
			counts := map[string]*seedCount{}
			for _, s := range form.seedings {
				counts[s.name] = &seedCount{}
			}
			for seed := *firstSeed; seed < *firstSeed+*seededPrograms; seed++ {
				b := newBatch(t, tools, recipe{Options: progen.Options{Features: form.features, Target: form.target}, flags: form.flags, level: "-O0"}, []uint64{seed})
				b.seedFaults(seed, form.seedings, counts)
			}
			for _, s := range form.seedings {
				t.Logf("%s: %d rejected, %d harmless", s.name, counts[s.name].rejected, counts[s.name].accepted)
				if counts[s.name].rejected == 0 {
					t.Errorf("no %s was rejected, so that tests nothing", s.name)
				}
			}
		})
	}
}

type seedCount struct{ rejected, accepted int }

func (b *batch) seedFaults(seed uint64, seedings []seeding, counts map[string]*seedCount) {
	const triesOfEach, swapsRun = 10, 4
	t, seeds := b.t, []uint64{seed}
	v, _ := b.rewrite(seeds)
	if v.outcome != right {
		t.Fatalf("seed %d fails with nothing seeded: %s", seed, v.detail)
	}
	random := rand.New(rand.NewPCG(seed, 1))
	lines := strings.Split(read(t, b.path("rewritten.ll")), "\n")
	var kept []string
	swapped := map[string][]string{}
	for _, s := range seedings {
		tries := 0
		for _, line := range random.Perm(len(lines)) {
			if tries == triesOfEach {
				break
			}
			spoiled := spoilLine(lines, line, s, random)
			if spoiled == nil {
				continue
			}
			accepted, err := isAccepted(t, strings.Join(spoiled, "\n"))
			switch {
			case err != nil:
				continue
			case accepted && s.swapsPointers():
				counts[s.name].accepted++
				if len(swapped) < swapsRun {
					swapped[fmt.Sprintf("%s at line %d", s.name, line+1)] = spoiled
				}
			case accepted:
				counts[s.name].accepted++
				lines, kept = spoiled, append(kept, fmt.Sprintf("%s at line %d", s.name, line+1))
			default:
				counts[s.name].rejected++
			}
			tries++
		}
	}
	b.write("rewritten.ll", strings.Join(lines, "\n"))
	b.runQuiet(seeds)
	if v := b.verdicts[seed]; v.outcome != right {
		t.Errorf("-first-seed=%d: check accepts one of these, and it is %s\n%s", seed, v.detail, strings.Join(kept, "\n"))
	}
	for change, spoiled := range swapped {
		executable, err := b.build(b.write("swapped.ll", strings.Join(spoiled, "\n")))
		if err != nil {
			t.Fatal(err)
		}
		// The other program may print bits of an address or of an unset word, but only a stale pointer faults once objects move.
		if _, err := execute(executable, still); err != nil {
			continue
		}
		if _, err := execute(executable, stress); err != nil {
			t.Errorf("-first-seed=%d: check accepts a %s, which fails only when objects move: %v", seed, change, err)
		}
	}
}

// spoilLine returns a module with a seeding applied to one line, or nil if it does not apply there.
func spoilLine(lines []string, line int, s seeding, random *rand.Rand) []string {
	if !strings.Contains(lines[line], "addrspace(1)") && !strings.Contains(lines[line], "%gc.frame") && !strings.HasPrefix(lines[line], "  store ") || !strings.HasPrefix(lines[line], "  ") {
		return nil
	}
	start := line
	for !strings.HasPrefix(lines[start], "define") {
		start--
	}
	end := line + slices.Index(lines[line:], "}")
	body := slices.Clone(lines[start:end])
	if !s.spoil(body, line-start, random) {
		return nil
	}
	return slices.Concat(lines[:start], body, lines[end:])
}
