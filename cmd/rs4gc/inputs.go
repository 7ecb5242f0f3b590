package main

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rs4gc/rs4gc/internal/cmdline"
)

// plainReporter is the reporter of a command that has no flags for messages.
func plainReporter() cmdline.Reporter { return cmdline.Reporter{Out: os.Stderr} }

// readSource reads the module at path, or on standard input if path is "-".
func readSource(ctx context.Context, path string) (*cmdline.Source, error) {
	return plainReporter().ReadSource(ctx, path, os.Stdin)
}

// expandInputs turns FILE|DIR arguments into files. A folder stands for the .ll
// files below it, in lexical order, and must have one. Any other argument is kept
// as it is, so that a file that cannot be read is reported when its turn comes.
func expandInputs(args []string) ([]string, error) {
	var paths []string
	for _, arg := range args {
		if info, err := os.Stat(arg); arg == "-" || err != nil || !info.IsDir() {
			paths = append(paths, arg)
			continue
		}
		before := len(paths)
		// The separator makes the walk follow arg itself if it is a link.
		err := filepath.WalkDir(arg+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
			if err != nil || !entry.IsDir() && strings.HasSuffix(path, ".ll") {
				paths = append(paths, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
		if len(paths) == before {
			return nil, fmt.Errorf("the folder %s has no .ll files", arg)
		}
	}
	return paths, nil
}
