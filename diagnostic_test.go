package rs4gc_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
)

func TestWarningsAreTreatedByName(t *testing.T) {
	source := []byte(`declare void @keep(ptr)
define ptr addrspace(1) @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %slot = alloca ptr addrspace(1)
  store ptr addrspace(1) %p, ptr %slot, !dbg !1
  call void @keep(ptr %slot), !dbg !1
` + strings.Repeat("  call void @keep(ptr null) \"statepoint-id\"=\"x\", !dbg !1\n", 25) + `
  %q = load ptr addrspace(1), ptr %slot
  ret ptr addrspace(1) %q
}
!0 = !DIFile(filename: "prog.c", directory: "")
!1 = !DILocation(line: 7, column: 2, scope: !2)
!2 = distinct !DISubprogram(file: !0)`)
	warningsUnder := func(options rs4gc.Options) []rs4gc.Diagnostic {
		t.Helper()
		options.ErrorsAreWaived = true
		result, err := rs4gc.Rewrite(t.Context(), source, options)
		if err != nil {
			t.Fatal(err)
		}
		return result.Warnings
	}
	if capped, all := warningsUnder(rs4gc.Options{}), warningsUnder(rs4gc.Options{MaxDiagnostics: -1}); len(capped) != 20 || len(all) != 26 || all[0].Source != "prog.c:7:2" {
		t.Errorf("got %d and %d warnings, the first from %q", len(capped), len(all), all[0].Source)
	}
	const notes = "<input>:5:3: note: it escapes here\nprog.c:7:2: note: compiled from here\n"
	if left := warningsUnder(rs4gc.Options{IgnoredWarnings: []string{"bad-directive"}}); len(left) != 1 || left[0].Name != "stale-slot" || left[0].Notes != notes {
		t.Errorf("got %#v", left)
	}
	for _, options := range []rs4gc.Options{{WaivedErrors: []string{"bad-directive"}}, {ErrorsAreWaived: true, FatalWarnings: []string{"stale-slot"}}, {WarningsAreFatal: true, IgnoredWarnings: []string{"bad-directive"}}} {
		_, err := rs4gc.Rewrite(t.Context(), source, options)
		if failure, ok := errors.AsType[*rs4gc.Error](err); !ok || strings.Count(failure.Error(), "error: in function @f: ") != 1 {
			t.Errorf("%+v gives %v", options, err)
		}
	}
	if _, err := rs4gc.Rewrite(t.Context(), source, rs4gc.Options{FatalWarnings: []string{"stale"}}); err == nil || !strings.HasPrefix(err.Error(), "Options.FatalWarnings") {
		t.Errorf("an unknown name gives %v", err)
	}
}
