package capi_test

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/capi"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
)

const module = `declare void @poll()
define ptr addrspace(1) @f(ptr addrspace(1) %p) gc "statepoint-example" {
  call void @poll()
  ret ptr addrspace(1) %p
}
`

const hidden = `declare void @poll()
define i64 @f(ptr addrspace(1) %p) gc "statepoint-example" {
  %word = ptrtoint ptr addrspace(1) %p to i64
  call void @poll()
  ret i64 %word
}
`

// A call wants its text and its messages to hold a string each, or to be empty.
type call struct {
	module, flags  string
	code           int
	text, messages string
}

func (c call) check(t *testing.T) {
	holds := func(got, want string) bool { return strings.Contains(got, want) && (want != "" || got == "") }
	got := capi.Rewrite([]byte(c.module), strings.Fields(c.flags))
	if got.Code != c.code || !holds(string(got.Text), c.text) || !holds(got.Messages, c.messages) || strings.Contains(got.Messages, "\x00") {
		t.Errorf("%q on %.30q: got %d, %q and %q, want %d, %q and %q", c.flags, c.module, got.Code, got.Text, got.Messages, c.code, c.text, c.messages)
	}
}

func TestCallsAtOnce(t *testing.T) {
	t.Setenv("RS4GC_OPT", "")
	t.Chdir(t.TempDir())
	if err := os.WriteFile("flags", []byte("--roots=frame\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	const relocated = "%p.relocated"
	var group sync.WaitGroup
	for _, c := range []call{
		{module, "-passes=rewrite-statepoints-for-gc -S - -o -", 0, relocated, ""},
		{"\uFEFF" + strings.ReplaceAll(module, "\n", "\r\n"), "", 0, relocated, ""},
		{"\xff\xfe" + strings.Join(strings.Split(module, ""), "\x00") + "\x00", "", 0, relocated, ""}, // UTF-16
		{module, "@flags", 0, "alloca", ""},
		{module, "--leaf=poll", 0, "  call void @poll()", ""},
		{module, "--disable-output", 0, "", ""},
		{module, "--stats", 0, relocated, "statepoints: 1\n"},
		{module, "--time-passes", 0, relocated, "total"},
		{module, "--print-after=bases", 0, relocated, "IR Dump After bases"},
		{hidden, "-Wno-error", 0, "statepoint", "<stdin>:4:3: warning: "},
		{hidden, "--no-warn", 1, "", "<stdin>:4:3: error: "},
		{module + "define i8 @g() { ret i8 %x }", "", 1, "", "<stdin>:6:25: error: "},
		{"nonsense", "--diagnostics=json", 1, "", `{"file":"<stdin>","line":1,`},
		{"non\x00sense", "", 1, "", "<stdin>:1:"},
		{"BC\xc0\xde", "", 1, "", "bitcode"},
		{module, "--leaf=@missing", 1, "", "cannot read missing"},
		{module, "--leaf=@missing --diagnostics=json", 1, "", `{"severity":"error","message":"cannot read missing`},
		{module, "@. --diagnostics=json", 1, "", `{"severity":"error","message":"cannot read .:`},
		{module, "- @missing", 2, "", "the response file missing does not exist"},
		{module, "-mtriple=x86_64-windows-msvc", 0, `"x86_64-unknown-windows-msvc"`, ""},
		{module, "--remat=best", 2, "", "--remat"},
		{module, "-passes=sccp", 2, "", "--llvm-opt"},
		{module, "--help", 2, "", "help"},
		{module, "-h", 2, "", "-h"},
		{module, "--version", 2, "", "version"},
		{module, "--cpuprofile=cpu", 2, "", "cpuprofile"},
		{module, "in.ll", 2, "", "in memory"},
		{module, "-o out.ll", 2, "", "in memory"},
	} {
		group.Go(func() { c.check(t) })
	}
	group.Wait()
	if left, _ := filepath.Glob("*"); len(left) != 1 {
		t.Errorf("the folder now has %q", left)
	}
}

func TestTextIsTheGoLibrarys(t *testing.T) {
	want, err := rs4gc.Rewrite(t.Context(), []byte(module), rs4gc.Options{Prune: true})
	if err != nil {
		t.Fatal(err)
	}
	if got := capi.Rewrite([]byte(module), []string{"--prune"}); !bytes.Equal(got.Text, want.Text) {
		t.Errorf("got\n%s\nwant\n%s", got.Text, want.Text)
	}
}

func TestLLVMsTools(t *testing.T) {
	opt := "--llvm-opt=" + testtools.LLVM(t, "opt")
	call{module, opt + " -passes=sccp,rewrite-statepoints-for-gc", 0, "%p.relocated", ""}.check(t)
	call{module, opt + " -passes=no-such-pass", 1, "", "unknown pass name"}.check(t)

	assemble := exec.CommandContext(t.Context(), testtools.LLVM(t, "llvm-as"))
	assemble.Stdin = strings.NewReader(module)
	bitcode, err := assemble.Output()
	if err != nil {
		t.Fatal(err)
	}
	call{string(bitcode), "", 0, "%p.relocated", ""}.check(t)
}
