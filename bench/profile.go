package main

// The profile command renews the profile by which the Go compiler optimizes rs4gc.

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/google/pprof/profile"

	"github.com/rs4gc/rs4gc/internal/test/workload"
)

func profileCommand(flags *flag.FlagSet) action {
	h := harness{timeout: time.Minute, noOpt: true}
	h.generator.declareFlags(flags)
	flags.IntVar(&h.runs, "runs", 40, "runs on each workload")
	path := flags.String("o", "cmd/rs4gc/default.pgo", "write the profile to this `file`")
	return func(ctx context.Context, operands []string) error {
		if len(operands) == 0 {
			operands = append(workload.RealNames(), "json:frame", "functions:frame")
		}
		names, err := selectWorkloads(operands, true)
		if err != nil {
			return err
		}
		// The old profile must not shape the new one, nor the paths of this machine enter it.
		h.buildFlags = []string{"-pgo=off", "-trimpath"}
		var profiles []*profile.Profile
		err = h.withScratch(ctx, func() error {
			for _, name := range names {
				taken, err := h.profile(ctx, name)
				if err != nil {
					return err
				}
				profiles = append(profiles, taken...)
			}
			return nil
		})
		if err != nil {
			return err
		}
		return writeMerged(*path, profiles)
	}
}

func (h *harness) profile(ctx context.Context, name string) (profiles []*profile.Profile, err error) {
	workloadName, modeName := splitMode(name)
	input, err := h.input(ctx, workloadName, 1)
	if err != nil {
		return nil, err
	}
	path := filepath.Join(h.scratch, "profile")
	args := slices.Concat(modes[modeName].args, []string{"--cpuprofile", path, input, "-o", filepath.Join(h.scratch, "output")})
	for range h.runs {
		messages, err := exec.CommandContext(ctx, h.rs4gc, args...).CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("profiling %s: %w\n%.2000s", name, err, messages)
		}
		data, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		parsed, err := profile.ParseData(data)
		if err != nil {
			return nil, err
		}
		profiles = append(profiles, parsed)
	}
	return profiles, nil
}

// writeMerged keeps only what the compiler reads. The rest would tell where and when the program ran.
func writeMerged(path string, profiles []*profile.Profile) error {
	for _, p := range profiles {
		p.Mapping, p.TimeNanos = nil, 0
		for _, location := range p.Location {
			location.Mapping, location.Address = nil, 0
		}
	}
	merged, err := profile.Merge(profiles)
	if err != nil {
		return err
	}
	var data bytes.Buffer
	if err := merged.Write(&data); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o666)
}
