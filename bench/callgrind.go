package main

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// executed counts the instructions of one executable. Those of shared libraries are in neither count.
type executed struct{ program, collector uint64 }

// count runs a program under callgrind. The functions in own are the program's, and the rest the collector's.
func (t *truth) count(ctx context.Context, executable string, size int, own []string) (counts executed, printed string, err error) {
	ctx, cancel := context.WithTimeout(ctx, t.timeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, t.valgrind, "-q", "--tool=callgrind", "--callgrind-out-file=profile", "--vgdb=no", "--compress-strings=no",
		"--separate-recs=1", "--skip-plt=no", "--demangle=no", executable, strconv.Itoa(size))
	cmd.Dir, cmd.Stderr, cmd.Env = t.scratch, os.Stderr, append(os.Environ(), "GC_MODE=normal", "GC_STATS=0")
	output, err := cmd.Output()
	if err != nil {
		return counts, "", fmt.Errorf("running: %w", errors.Join(err, ctx.Err()))
	}
	profile, err := os.ReadFile(filepath.Join(t.scratch, "profile"))
	if err != nil {
		return counts, "", err
	}
	counts, err = readProfile(string(profile), filepath.Base(executable), own)
	return counts, string(output), err
}

func functionsIn(object []byte) (names []string, err error) {
	file, err := elf.NewFile(bytes.NewReader(object))
	if err != nil {
		return nil, err
	}
	symbols, err := file.Symbols()
	for _, s := range symbols {
		if elf.ST_TYPE(s.Info) == elf.STT_FUNC && s.Section != elf.SHN_UNDEF {
			names = append(names, s.Name)
		}
	}
	return names, err
}

// readProfile sums the cost that each function of the executable has by itself. A
// line of cost is a position and a count; the one after "calls=" is the callee's.
func readProfile(profile, executable string, own []string) (counts executed, err error) {
	var inExecutable, inProgram, afterCall bool
	for line := range strings.Lines(profile) {
		key, value, isSetting := strings.Cut(strings.TrimSpace(line), "=")
		fields := strings.Fields(line)
		switch {
		case key == "ob":
			inExecutable = filepath.Base(value) == executable
		case key == "fn":
			inProgram = slices.Contains(own, value)
		case !isSetting && !afterCall && inExecutable && len(fields) == 2 && strings.ContainsAny(line[:1], "0123456789+-*"):
			count, err := strconv.ParseUint(fields[1], 10, 64)
			if err != nil {
				return counts, fmt.Errorf("reading callgrind's profile: %w", err)
			}
			if inProgram {
				counts.program += count
			} else {
				counts.collector += count
			}
		}
		afterCall = key == "calls"
	}
	if counts.program+counts.collector == 0 {
		return counts, errors.New("callgrind's profile has none of the program's functions")
	}
	return counts, nil
}
