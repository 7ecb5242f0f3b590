package rs4gc_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
)

func TestConvertStackMaps(t *testing.T) {
	compiled, err := os.ReadFile("internal/tool/stackmap/convert/testdata/sections.o")
	if err != nil {
		t.Fatal(err)
	}
	packed, err := rs4gc.ConvertStackMaps(compiled, rs4gc.PackedMap)
	if err != nil {
		t.Fatal(err)
	}
	if file, err := object.ReadFile(packed); err != nil || len(file.Maps) != 1 || file.Maps[0].Format != stackmap.Packed || len(file.Maps[0].Functions) != 8 {
		t.Errorf("got %+v and %v, want one packed map of 8 functions", file, err)
	}
	for _, c := range []struct {
		compiled, want string
		to             rs4gc.MapFormat
		isInputs       bool
	}{
		{string(packed), "<input>: error: cannot convert this file: its stack map is packed already", rs4gc.LLVMMap, true},
		{"\t.section .llvm_stackmaps\n\t.byte 2\n", "<input>:2:2: error: this stack map has version 2", rs4gc.PackedMap, true},
		{string(compiled), `unknown form ""`, "", false},
	} {
		got, err := rs4gc.ConvertStackMaps([]byte(c.compiled), c.to)
		if got != nil || err == nil || !strings.HasPrefix(err.Error(), c.want) || errors.As(err, new(*rs4gc.Error)) != c.isInputs {
			t.Errorf("got %d bytes and %v, want %s", len(got), err, c.want)
		}
	}
}
