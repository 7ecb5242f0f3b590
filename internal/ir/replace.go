package ir

// Replace deletes v. Its uses go to replacement at the next ApplyReplacements.
func (f *Func) Replace(v, replacement Value) {
	replacement = f.Resolve(replacement)
	if replacement == v {
		replacement = f.Poison(f.Type(v))
	}
	f.replacements.Set(v, replacement)
	f.hasReplacements = true
	f.Remove(v)
}

// Discard deletes v. Any uses that remain, such as by debug records, become poison at the next ApplyReplacements.
func (f *Func) Discard(v Value) {
	switch typ := f.Type(v); typ {
	case Void:
		f.Remove(v)
	case Token:
		f.Replace(v, f.Zero(typ))
	default:
		f.Replace(v, f.Poison(typ))
	}
}

// Resolve returns the value that stands for v, which is v if it was not replaced.
func (f *Func) Resolve(v Value) Value {
	final := v
	for next := f.replacements.Get(final); next != 0; next = f.replacements.Get(final) {
		final = next
	}
	for v != final { // shorten the chain
		next := f.replacements.Get(v)
		f.replacements.Set(v, final)
		v = next
	}
	return final
}

// ApplyReplacements rewrites every operand, debug information included, in one sweep.
func (f *Func) ApplyReplacements() {
	if !f.hasReplacements {
		return
	}
	for i, arg := range f.args {
		if f.replacements.Get(arg) != 0 {
			f.args[i] = f.Resolve(arg)
		}
	}
	f.replacements.Reset(0)
	f.hasReplacements = false
}

// FoldIfTrivial replaces a phi that takes only one value other than itself, and reports whether it did.
func (f *Func) FoldIfTrivial(phi Value) bool {
	only := phi
	for _, input := range f.Args(phi) {
		input = f.Resolve(input)
		if only == phi {
			only = input
		} else if input != phi && !f.Same(input, only) {
			return false
		}
	}
	f.Replace(phi, only)
	return true
}
