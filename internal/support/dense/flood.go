package dense

// MarkReachable marks every id that the edges lead to from one that is marked already.
func MarkReachable[K ID](marks []bool, edges *Groups[K, K]) {
	var stack []K
	for id, isMarked := range marks {
		if isMarked {
			stack = append(stack, K(id))
		}
	}
	Flood(&stack, edges, func(_, to K) (isNew bool) {
		isNew, marks[to] = !marks[to], true
		return isNew
	})
}

// Flood calls pass along each edge out of the ids on the stack. Whenever pass
// reports that it changed the edge's target, that goes on the stack too.
func Flood[K ID](stack *[]K, edges *Groups[K, K], pass func(from, to K) bool) {
	for len(*stack) > 0 {
		from := Pop(stack)
		for _, to := range edges.Of(from) {
			if pass(from, to) {
				*stack = append(*stack, to)
			}
		}
	}
}
