package capi_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/capi"
)

func TestCheck(t *testing.T) {
	rewritten := string(capi.Rewrite([]byte(module), nil).Text)
	for _, c := range []call{
		{rewritten, "", 0, "", ""},
		{module, "", 1, "", "<stdin>:3:3: error: "},
		{module, "--diagnostics=json", 1, "", `{"file":"<stdin>","line":3,`},
		{module, "--leaf=poll -j 1", 0, "", ""},
		{"", "", 0, "", "nothing to check"},
		{module, "in.ll", 2, "", "in memory"},
		{module, "--prune", 2, "", "prune"},
	} {
		got := capi.Check([]byte(c.module), strings.Fields(c.flags))
		if got.Code != c.code || len(got.Text) > 0 || !strings.Contains(got.Messages, c.messages) || c.messages == "" && got.Messages != "" {
			t.Errorf("%q on %.30q: got %+v, want %d and %q", c.flags, c.module, got, c.code, c.messages)
		}
	}
}

func TestConversionIsTheGoLibrarys(t *testing.T) {
	for _, name := range []string{"convert/testdata/sections.o", "testdata/frame-v1.s"} {
		compiled, err := os.ReadFile("../tool/stackmap/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for _, form := range []rs4gc.MapFormat{rs4gc.PackedMap, rs4gc.LLVMMap} {
			want, err := rs4gc.ConvertStackMaps(compiled, form)
			if got := capi.Convert(compiled, string(form)); err != nil || got.Code != 0 || !bytes.Equal(got.Text, want) || bytes.Equal(want, compiled) {
				t.Errorf("%s to %s: got %d, %q and %d bytes, want %d new ones; %v", name, form, got.Code, got.Messages, len(got.Text), len(want), err)
			}
		}
	}
	if got := capi.Convert([]byte(module), "packed"); got.Code != 1 || !strings.Contains(got.Messages, "<stdin>:1:1: error: this is LLVM IR") {
		t.Errorf("got %+v", got)
	}
}
