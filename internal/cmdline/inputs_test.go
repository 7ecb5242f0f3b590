package cmdline

import (
	"slices"
	"strings"
	"testing"
)

func FuzzSplitWords(f *testing.F) {
	f.Add("a b", "it's")
	f.Add("", "tab\there")
	f.Fuzz(func(t *testing.T, first, second string) {
		if strings.ContainsAny(first+second, `"\`) {
			splitWords(first + second) // whatever it gives, it must not panic
			return
		}
		want := slices.DeleteFunc([]string{first, second}, func(word string) bool { return word == "" })
		if got := splitWords(` "` + first + "\"\r\n\"" + second + `"`); !slices.Equal(got, want) {
			t.Errorf("got %q", got)
		}
	})
}
