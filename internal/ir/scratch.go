package ir

// Scratch returns the working memory of type T that belongs to f. It outlives the function
// that f holds, so a pass allocates once for many functions. Its user must reset what it needs.
func Scratch[T any](f *Func) *T {
	for _, memory := range f.scratch {
		if typed, isOurs := memory.(*T); isOurs {
			return typed
		}
	}
	memory := new(T)
	f.scratch = append(f.scratch, memory)
	return memory
}
