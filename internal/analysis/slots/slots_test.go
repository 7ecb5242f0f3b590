package slots_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/test/irtest"
)

const callees = `
define void @sets(ptr %out, PTR %p) {
  store PTR %p, ptr %out
  ret void
}
define void @setsThenCollects(ptr %out, PTR %p) gc "statepoint-example" {
  store PTR %p, ptr %out
  call void @collect()
  ret void
}
`

// fate says what becomes of the slot %s, given the function's instructions.
func fate(t *testing.T, body string, inPlace bool) string {
	f := irtest.Parse(t, "define void @f(PTR %a, i64 %i) gc \"statepoint-example\" {\n"+strings.ReplaceAll(body, ";", "\n")+"\nret void\n}"+callees)
	finder := &slots.Callees{Policy: f.Policy, ReadBody: f.ReadBody, InPlace: inPlace}
	if len(finder.Find(f.Func, f.Found).ToPromote()) > 0 {
		return "promoted"
	}
	switch verdict := finder.Find(f.Func, f.Found).Judge(); {
	case len(verdict.Messages) > 0:
		return "told"
	case len(verdict.Objects) > 0:
		var offsets []int64
		for _, word := range verdict.Objects[0].Words(f.Module.Layout) {
			offsets = append(offsets, word.Offset)
		}
		return fmt.Sprint(offsets)
	}
	return "harmless"
}

func TestFates(t *testing.T) {
	const read = ";%r = load PTR, ptr %s"
	for _, c := range []struct{ name, body, plain, inPlace string }{
		{"read at once", "%s = alloca PTR; store PTR %a, ptr %s" + read + "; call void @collect()", "harmless", "harmless"},
		{"read later", "%s = alloca PTR; store PTR %a, ptr %s; call void @collect()" + read, "promoted", "promoted"},
		{"plain data", "%s = alloca i64; call void @lend(ptr %s)", "harmless", "harmless"},
		{"lent", "%s = alloca { i64, PTR }, i32 2; call void @lend(ptr %s)", "told", "[8 24]"},
		{"set by a callee", "%s = alloca [16 x i8]; call void @sets(ptr %s, PTR %a)" + read, "harmless", "[0]"},
		{"set before a collection", "%s = alloca [16 x i8]; call void @setsThenCollects(ptr %s, PTR %a)" + read, "told", "[0]"},
		{"bytes at an index", "%s = alloca [32 x i8]; %at = getelementptr [16 x i8], ptr %s, i64 %i; store PTR %a, ptr %at; call void @collect()" + read, "told", "[0 16]"},
		{"union", "%s = alloca PTR; store i64 %i, ptr %s; call void @lend(ptr %s)", "told", "told"},
		{"packed", "%s = alloca <{ i8, PTR }>; call void @lend(ptr %s)", "told", "told"},
		{"interior", "%s = alloca PTR; %d = getelementptr i8, PTR %a, i64 8; store PTR %d, ptr %s; call void @lend(ptr %s)", "told", "told"},
		{"of any size", "%s = alloca PTR, i64 %i; call void @lend(ptr %s)", "told", "told"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if plain, inPlace := fate(t, c.body, false), fate(t, c.body, true); plain != c.plain || inPlace != c.inPlace {
				t.Errorf("got %s and %s, want %s and %s", plain, inPlace, c.plain, c.inPlace)
			}
		})
	}
}
