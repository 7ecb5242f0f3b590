package dense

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
