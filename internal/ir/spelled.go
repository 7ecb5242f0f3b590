package ir

// Spelled returns the type that an attribute such as byval or elementtype spells,
// or nil if the module has none. It does not know the types that all modules share.
func (ts *Types) Spelled(text string) *Type {
	ts.mu.RLock()
	defer ts.mu.RUnlock()
	return ts.byText[text]
}
