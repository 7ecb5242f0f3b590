package exectest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/test/progen"
)

const (
	frameRoots  = "--roots=frame"
	linkedRoots = "--roots=linked"
	repair      = "--repair-addresses"
	withPolls   = "-passes=function(place-safepoints),rewrite-statepoints-for-gc"
	// reg2mem alone miscompiles a phi whose only input is the result of an invoke.
	reg2mem = "-passes=instsimplify,reg2mem"
	// clangOs stands for a compiler that optimizes again, in place of llc.
	clangOs = "clang -Os"
	// These optimize the program together with the collector and the library.
	fullLTO = "-flto=full"
	thinLTO = "-flto=thin"
)

// A campaign is a kind of program, and the ways in which it is built.
type campaign struct {
	name     string
	features progen.Features
	// rare are features whose messages would hide those of the others.
	rare progen.Features
	// scarce are features that are refused, in a campaign where few programs may be.
	scarce progen.Features
	flags  []string // always given to the rewrite
	// Each batch takes one of each. An empty string stands for nothing, or for LLVM 22.
	before, after, versions []string
	// refusedPercent bounds the share of programs that may be refused.
	refusedPercent int
	// machine is where the programs run, if not here.
	machine *machine
}

var (
	optimizers = []string{"", "-O2", "-O3", reg2mem}
	framed     = progen.Lawful | progen.NeedFrame
	// ordinary is what front ends commonly write, whether or not it can be rewritten.
	ordinary  = progen.Ordinary | progen.Refusable
	campaigns = []campaign{
		{name: "ordinary", features: progen.Lawful | ordinary, scarce: progen.Refusable, before: optimizers[:2], refusedPercent: 3},
		{name: "ordinary-frame", features: framed | ordinary, scarce: progen.Refusable, flags: []string{frameRoots}, before: optimizers[:2], refusedPercent: 3},
		{name: "tagged", features: progen.All | progen.TaggedIntegers, flags: []string{progen.TagFlag}, before: optimizers[:2], refusedPercent: 3},
		{name: "tagged-frame", features: progen.All | progen.Records | progen.Escapes | progen.TaggedIntegers, flags: []string{progen.TagFlag, frameRoots}, before: optimizers[:2], refusedPercent: 3},
		{name: "plain", features: progen.All},
		{name: "lawful", features: progen.Lawful, before: optimizers, refusedPercent: 5},
		{name: "lawless", features: framed | progen.Disguises | progen.Mistakes | progen.Refusable, rare: progen.CxxExceptions | progen.Setjmp | progen.Refusable, before: optimizers, refusedPercent: 100},
		{name: "frame", features: framed, flags: []string{frameRoots}, before: optimizers, after: []string{"", "", "-O2", clangOs}, refusedPercent: 5},
		{name: "frame-older", features: framed &^ progen.Recent, flags: []string{frameRoots}, versions: []string{"15", "16", "19"}, refusedPercent: 5},
		{name: "frame-lawless", features: framed | progen.Disguises | progen.Mistakes | progen.Refusable, rare: progen.Disguises | progen.Refusable, flags: []string{frameRoots}, before: optimizers, refusedPercent: 100},
		{name: "repair", features: progen.Lawful | progen.Disguises | progen.AgeTests, flags: []string{repair}, before: optimizers[:2], refusedPercent: 5},
		{name: "repair-frame", features: framed | progen.Disguises | progen.AgeTests, flags: []string{repair, frameRoots}, before: optimizers[:2], refusedPercent: 5},
	}
)

// A recipe is how one batch of programs is written and built.
type recipe struct {
	progen.Options
	before  string   // an argument of opt, which runs before the rewrite
	flags   []string // of the rewrite
	after   string   // an argument of opt, which runs after it; or clangOs, or a kind of LTO
	version string   // of llc, if not 22
	level   string   // of llc
}

// recipe returns the recipe for a batch, by its number. The optimizers and the versions
// take turns, so that a few batches reach them all.
func (c campaign) recipe(batch uint64) recipe {
	random := rand.New(rand.NewPCG(batch, 0))
	inTurn := func(choices []string, turn uint64) string {
		if len(choices) == 0 {
			return ""
		}
		return choices[turn%uint64(len(choices))]
	}
	r := recipe{
		Options: progen.Options{Features: c.features, Rare: c.rare, Scarce: c.scarce, Swarm: c.features&^progen.All != 0},
		before:  inTurn(c.before, batch),
		flags:   slices.Clone(c.flags),
		after:   inTurn(c.after, batch+batch/4),
		version: inTurn(c.versions, batch),
		level:   inTurn([]string{"-O0", "-O2"}, random.Uint64()),
	}
	// Where messages are counted, opt should seldom make them due. It puts interior pointers
	// in slots by reg2mem, and no slot is promoted across setjmp.
	if r.before != "" && c.refusedPercent < 100 {
		r.Rare = progen.Fragile
		if r.before == reg2mem {
			r.Rare |= progen.Setjmp
		}
	}
	targets := []progen.Target{progen.ImpliedLayout, progen.NonIntegral, progen.OldLayout, progen.NoTarget}
	switch {
	case r.version != "":
		targets = []progen.Target{progen.ImpliedLayout}
	case strings.HasPrefix(r.before, "-O") || r.after != "":
		targets = targets[:2] // with the others, opt and llc disagree about offsets
	}
	r.Target = targets[random.IntN(len(targets))]
	if c.machine != nil {
		r.Target = c.machine.target
	}
	if *rewriterFlag != "" {
		return r
	}
	if random.IntN(3) > 0 {
		r.flags = slices.Concat(c.flags, flagSets[random.IntN(len(flagSets))].flags)
	}
	if random.IntN(4) == 0 {
		r.flags = append(r.flags, withPolls)
	}
	if slices.Contains(c.flags, linkedRoots) && random.IntN(2) == 0 {
		r.flags = append(r.flags, "--chain="+inTurn([]string{"local-exec", "general-dynamic", "call", "global"}, random.Uint64()))
	}
	return r
}

func (r recipe) String() string {
	return fmt.Sprintf("opt %q, rewrite %q, then %q, llc%s %s", r.before, r.flags, r.after, r.version, r.level)
}
