// Package apirecord holds what the project exports against the files in api/.
//
// A record has one line for each promise, worded so that a compatible change only
// adds lines. A line that is no longer true is an incompatible change.
package apirecord

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
)

// Check compares the current promises with the record at path. With update it
// records the new ones; it never forgets one, so that no break goes in unnoticed.
func Check(path string, current []string, update bool) error {
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	recorded := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	current = slices.Compact(slices.Sorted(slices.Values(current)))
	slices.Sort(recorded)
	if broken := missingFrom(current, recorded); len(broken) > 0 {
		return fmt.Errorf("incompatible change: %s promises what no longer holds:\n  %s", path, strings.Join(broken, "\n  "))
	}
	added := missingFrom(recorded, current)
	switch {
	case len(added) == 0:
		return nil
	case update:
		return os.WriteFile(path, []byte(strings.Join(current, "\n")+"\n"), 0o666)
	}
	return fmt.Errorf("unrecorded addition: %s lacks these lines; to promise them for good, run this test with -update:\n  %s",
		path, strings.Join(added, "\n  "))
}

func missingFrom(sorted, lines []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(sorted, line)
		return found
	})
}
