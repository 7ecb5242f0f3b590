package pipeline

import (
	"slices"
	"testing"
)

func TestScheduleStartsLargeTasksInTime(t *testing.T) {
	sizes := slices.Repeat([]int{10}, 100)
	sizes[50], sizes[70], sizes[99] = 300, 200, 100
	order := timely(sizes, 2)
	if !slices.Equal(order[:4], schedule{50, 70, 0, 1}) {
		t.Errorf("it starts with %v, and not with the two largest and then in turn", order[:4])
	}
	if after := len(order) - 1 - slices.Index(order, 99); after < 10 {
		t.Errorf("only %d small tasks are left to do beside the last large one", after)
	}
	if !slices.Equal(slices.Sorted(slices.Values(order)), inTurn(len(sizes))) {
		t.Errorf("%v does not have each task once", order)
	}
}
