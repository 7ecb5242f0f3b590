package pipeline

import (
	"strings"
	"testing"
)

type weightless int

func (weightless) size() int { return 0 }

// No caller could recover from a panic on a worker's goroutine.
func TestPanicsOfWorkersAreErrors(t *testing.T) {
	for _, place := range []string{"start", "work", "delivery"} {
		pass := func(here string) {
			if here == place {
				panic("in " + place)
			}
		}
		err := inOrder(t.Context(), inTurn(9), 3, func(int) func(int) weightless {
			pass("start")
			return func(int) weightless { pass("work"); return 0 }
		}, func(weightless) error { pass("delivery"); return nil })
		if err == nil || !strings.HasPrefix(err.Error(), "internal error: in "+place) {
			t.Errorf("a panic in %s gives %v", place, err)
		}
	}
}
