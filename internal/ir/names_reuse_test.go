package ir

import "testing"

func TestAFreedNameReusesItsEntry(t *testing.T) {
	var f Func
	f.Reset(NewModule(""), nil)
	for i := range 1000 {
		v := f.NewValue(OpFreeze, I32)
		if f.SetName(v, "again"); f.Name(v) != "again" {
			t.Fatalf("the free name became %q", f.Name(v))
		}
		f.SetName(v, []string{"", "other"}[i%2])
	}
	entries := 0
	for _, entry := range f.names.entries {
		if entry.owner != 0 {
			entries++
		}
	}
	if entries != 2 {
		t.Errorf("two names took %d entries, and each lookup passes them all", entries)
	}
}
