//go:build linux || darwin

package files

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func TestReplaceKeepsTheMode(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o027))
	path := filepath.Join(t.TempDir(), "out.ll")
	for _, want := range []fs.FileMode{0o640, 0o600, 0o777} {
		if want != 0o640 { // that is what the umask leaves of a new file's mode
			must(t, os.Chmod(path, want))
		}
		must(t, Replace(t.Context(), path, nil, writes("new")))
		info, err := os.Stat(path)
		if must(t, err); info.Mode() != want {
			t.Errorf("got mode %v, want %v", info.Mode(), want)
		}
	}
}

func TestReplaceRefusesWhatAPlainWriteWould(t *testing.T) {
	path := withOldOutput(t, "out.ll")
	must(t, os.Chmod(path, 0o444))
	plain := os.WriteFile(path, []byte("old"), 0) // the superuser may
	if err := Replace(t.Context(), path, nil, writes("old")); (err == nil) != (plain == nil) {
		t.Errorf("got %v, but a plain write gives %v", err, plain)
	}
	wantAlone(t, path, "old")
}

func TestReplaceFollowsLinks(t *testing.T) {
	dir := t.TempDir()
	at := func(name string) string { return filepath.Join(dir, name) }
	must(t, os.MkdirAll(at("deep/links"), 0o777))
	must(t, os.MkdirAll(at("deep/real"), 0o777))
	must(t, os.Symlink("deep/links", at("shortcut")))
	must(t, os.Symlink("../real/out.ll", at("deep/links/second")))
	must(t, os.Symlink(at("shortcut/second"), at("first")))
	for _, content := range []string{"through a dangling link", "over a file"} {
		must(t, Replace(t.Context(), at("first"), nil, writes(content)))
		wantAlone(t, at("deep/real/out.ll"), content)
	}
	must(t, os.Symlink("loop", at("loop")))
	wantError(t, Replace(t.Context(), at("loop"), nil, writes("new")), "too many levels")
}

func TestReplaceWritesIntoAFIFO(t *testing.T) {
	path := filepath.Join(t.TempDir(), "fifo")
	must(t, syscall.Mkfifo(path, 0o666))
	received := make(chan string)
	go func() {
		text, err := readText(t.Context(), path, nil)
		received <- fmt.Sprint(text, " ", err)
	}()
	wantError(t, Replace(t.Context(), path, nil, failsLate), errProduce.Error())
	must(t, Replace(t.Context(), path, nil, writes("new")))
	if got := <-received; got != "new <nil>" {
		t.Errorf("got %.40q", got)
	}
}

func TestReplaceAppendsToADescriptor(t *testing.T) {
	path := withOldOutput(t, "log")
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer file.Close()
	must(t, Replace(t.Context(), fmt.Sprint("/dev/fd/", file.Fd()), nil, writes(" new")))
	wantAlone(t, path, "old new")
}

func TestClosedPipe(t *testing.T) {
	in, out, err := os.Pipe()
	must(t, err)
	defer out.Close()
	in.Close()
	wantError(t, Replace(t.Context(), "-", out, writes("new")), "cannot write standard output: broken pipe")
}

// A limit on the size of files fails a write part-way, as a full disk does.
func TestFullDisk(t *testing.T) {
	path := withOldOutput(t, "out.ll")
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 1 << 20, Max: before.Max}))
	err := Replace(t.Context(), path, nil, func(out io.Writer) error {
		_ = writes(strings.Repeat("x", 2<<20))(out) // a careless producer
		return nil
	})
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before))
	wantError(t, err, "cannot write "+path+": file too large")
	wantAlone(t, path, "old")
}

func TestInterrupt(t *testing.T) {
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		listener := make(chan os.Signal, 1)
		signal.Notify(listener, s) // in case the tests were started with it ignored
		path, release := withOldOutput(t, "out.ll"), make(chan struct{})
		err := Replace(t.Context(), path, nil, func(out io.Writer) error {
			_ = failsLate(out)
			err := syscall.Kill(os.Getpid(), s)
			<-release
			return err
		})
		wantError(t, err, "stopped by a signal ("+s.String()+")")
		wantAlone(t, path, "old")
		close(release)
		signal.Stop(listener)
	}
}

func TestNewestTool(t *testing.T) {
	first, second := t.TempDir(), t.TempDir()
	t.Setenv("PATH", first+":"+filepath.Join(first, "absent")+":"+second)
	for _, step := range []struct {
		dir, name string
		version   int
		mode      fs.FileMode
		want      string
	}{
		{first, "llvm-dis", 14, 0o755, "llvm-dis"},
		{first, "llvm-dis-9", 9, 0o755, "llvm-dis"},
		{second, "llvm-dis-19", 19, 0o755, "llvm-dis-19"},
		{first, "llvm-dis-16", 16, 0o755, "llvm-dis-19"},
		{first, "llvm-dis-30", 30, 0o644, "llvm-dis-19"},
		{first, "llvm-dis20", 20, 0o755, "llvm-dis20"},
		{first, "llvm-dis", 22, 0o755, "llvm-dis"},
	} {
		script := fmt.Appendf(nil, "#!/bin/sh\necho Some LLVM version %d.0.1\n", step.version)
		must(t, os.WriteFile(filepath.Join(step.dir, step.name), script, step.mode))
		if got := filepath.Base(FindTool(t.Context(), "llvm-dis")); got != step.want {
			t.Errorf("with %s added, got %s, want %s", step.name, got, step.want)
		}
	}
}
