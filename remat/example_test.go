package remat_test

import (
	"context"
	"fmt"
	"log"
	"strings"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/remat"
)

// cheapestOfThree recomputes each pointer before its uses or after its safepoints,
// or has it relocated, whichever costs least.
type cheapestOfThree struct{}

func (cheapestOfThree) Plan(f remat.Function) (plan []remat.Recomputation, err error) {
	for _, c := range f.Candidates() {
		var best []remat.Point
		least := weigh(f.RelocateCost(), c.Safepoints())
		for _, points := range [][]remat.Point{c.Uses(), c.Safepoints()} {
			if cost := weigh(c.Cost(), points); cost < least {
				best, least = points, cost
			}
		}
		for _, point := range best {
			plan = append(plan, remat.Recomputation{Candidate: c, At: point})
		}
	}
	return plan, nil
}

func weigh(cost int, points []remat.Point) (total float64) {
	for _, point := range points {
		total += float64(cost) * point.Frequency()
	}
	return total
}

const source = `
declare i1 @more()

define i64 @f(ptr addrspace(1) %array, i64 %i) gc "statepoint-example" {
entry:
  %element = getelementptr i64, ptr addrspace(1) %array, i64 %i
  br label %loop
loop:
  %again = call i1 @more()
  br i1 %again, label %loop, label %done
done:
  %value = load i64, ptr addrspace(1) %element
  ret i64 %value
}
`

// The safepoint is in a loop and the use is not, so the pointer is recomputed at the use.
func Example() {
	result, err := rs4gc.Rewrite(context.Background(), []byte(source), rs4gc.Options{CustomHeuristic: cheapestOfThree{}})
	if err != nil {
		log.Fatal(err)
	}
	_, done, _ := strings.Cut(string(result.Text), "\ndone:")
	for _, line := range strings.Split(done, "\n")[1:4] {
		fmt.Println(strings.TrimSpace(line))
	}
	// Output:
	// %element.remat = getelementptr i64, ptr addrspace(1) %array.relocated, i64 %i
	// %value = load i64, ptr addrspace(1) %element.remat
	// ret i64 %value
}
