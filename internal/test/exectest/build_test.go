package exectest

// The way in that the manual shows: rs4gc build with no flags, linked as a PIE with --gc-sections.

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

var builtPrograms = flag.Int("built-programs", 40, "how many programs go through rs4gc build on x86-64; a tenth as many more do on AArch64")

// A platform is a way to link and run a program.
type platform struct {
	name, linker string
	// emulated is for AArch64, under QEMU.
	emulated bool
	// percent is its share of -built-programs.
	percent int
}

var platforms = []platform{
	{"bfd", "ld.bfd", false, 25}, {"gold", "ld.gold", false, 25}, {"lld", "ld.lld-22", false, 25}, {"mold", "mold", false, 25},
	{"aarch64", "aarch64-linux-gnu-ld.bfd", true, 10},
}

const armTarget progen.Target = "target triple = \"aarch64-unknown-linux-gnu\"\n"

var buildArmCollector = sync.OnceValues(func() (string, error) {
	sources, err := filepath.Glob(root + "/runtime/*.c")
	if err != nil {
		return "", err
	}
	object := filepath.Join(buildDir, "collector-aarch64.o")
	_, err = command(nil, slices.Concat([]string{"aarch64-linux-gnu-gcc", "-O2", "-fPIE", "-r", "-o", object, examples + "/collector/gc.c"}, sources)...)
	return object, err
})

func TestBuiltPrograms(t *testing.T) {
	const mostInOneExecutable = 50
	tools := newToolchain(t)
	next := *firstSeed
	for _, p := range platforms {
		var seeds []uint64
		for ; 100*len(seeds) < p.percent*(*builtPrograms); next++ {
			seeds = append(seeds, next)
		}
		for part := range slices.Chunk(seeds, mostInOneExecutable) {
			t.Run(fmt.Sprint(p.name, "/", part[0]), func(t *testing.T) {
				t.Parallel()
				p.runBuilt(t, tools, part)
			})
		}
	}
}

// runBuilt wants each program to print, with every object moving, what its reference prints on this machine.
func (p platform) runBuilt(t *testing.T, tools toolchain, seeds []uint64) {
	options := progen.Options{Features: cmp.Or(features, framed|progen.Ordinary), Swarm: true, Target: progen.ImpliedLayout}
	b := newBatch(t, tools, recipe{Options: options}, seeds)
	if p.emulated {
		options.Target = armTarget
		b.input = splitModule(progen.Programs(seeds, options))
	}
	object := b.path("built.o")
	accepted := slices.Clone(seeds)
	for {
		printed, err := command(nil, rs4gc(t), "build", b.write("built.ll", b.input.only(accepted)), "-o", object)
		if err == nil {
			break
		}
		before := len(accepted)
		for _, match := range namedProgram.FindAllStringSubmatch(printed.stderr, -1) {
			accepted = slices.DeleteFunc(accepted, func(seed uint64) bool { return strconv.FormatUint(seed, 10) == match[1] })
		}
		// The rewrite may be too cautious about a few programs in a hundred.
		if len(accepted) == before || len(seeds)-len(accepted) > 1+len(seeds)/20 {
			t.Fatal(err)
		}
		t.Logf("%d refused: %s", before-len(accepted), locatedError.FindString(printed.stderr))
	}
	b.compare(p.link(b, object), accepted, b.reference(accepted))
	for seed, v := range b.verdicts {
		if v.outcome != right {
			t.Errorf("the program of seed %d fails; see %s\n%s", seed, b.save(seed), v.detail)
		}
	}
	t.Logf("%d of %d programs ran", len(b.verdicts), len(seeds))
}

// link returns a program that runs the object.
func (p platform) link(b *batch, object string) string {
	t := b.t
	compiler, collector := "c++", b.collector
	if p.emulated {
		compiler = testtools.Program(t, "aarch64-linux-gnu-g++")
		built, err := buildArmCollector()
		if err != nil {
			t.Fatal(err)
		}
		collector = []string{built}
	}
	// GCC takes a linker of any name only as the file ld in a folder that -B names.
	if err := os.Symlink(testtools.Program(t, p.linker), b.path("ld")); err != nil {
		t.Fatal(err)
	}
	executable := b.path("built")
	printed, err := command(nil, slices.Concat([]string{compiler, "-B", b.dir, "-pie", "-Wl,--gc-sections", "-o", executable, object}, collector)...)
	if err != nil || printed.stderr != "" {
		t.Fatalf("%v\n%s", err, printed.stderr)
	}
	if !p.emulated {
		return executable
	}
	script := strings.Join([]string{"#!/bin/sh\nexec", testtools.Program(t, "qemu-aarch64"), `-L /usr/aarch64-linux-gnu "${0%.sh}" "$@"`}, " ")
	if err := os.WriteFile(executable+".sh", []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return executable + ".sh"
}
