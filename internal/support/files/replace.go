package files

// Output is held in a draft until it is whole. A regular file's draft is a
// temporary file beside it, which is renamed over it. Anything else cannot be
// renamed over, so its draft is a spool that is copied to it at the end.

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
)

// A draft is output that its destination does not have yet.
type draft interface {
	io.Writer
	publish() error
	// discard removes what the draft left on disk. It may be called at any time, from any goroutine.
	discard()
}

// Replace gives path, or stdout if path is "-", all that produce writes, or
// nothing if produce fails. A path that ends in .bc gets it as bitcode.
//
// An interrupt makes Replace return an error at once, while produce may still
// be running; the caller is expected to exit.
func Replace(ctx context.Context, path string, stdout io.Writer, produce func(io.Writer) error) error {
	return new(Assembler).Replace(ctx, path, stdout, produce)
}

// Replace is the function of that name, with a to write any bitcode.
func (a *Assembler) Replace(ctx context.Context, path string, stdout io.Writer, produce func(io.Writer) error) error {
	if !strings.EqualFold(filepath.Ext(path), ".bc") {
		return ReplaceWithText(ctx, path, stdout, produce)
	}
	return replace(ctx, path, stdout, a, produce)
}

// ReplaceWithText is Replace, but writes text whatever the path's ending.
func ReplaceWithText(ctx context.Context, path string, stdout io.Writer, produce func(io.Writer) error) error {
	return replace(ctx, path, stdout, nil, produce)
}

func replace(ctx context.Context, path string, stdout io.Writer, assembler *Assembler, produce func(io.Writer) error) error {
	name := path
	if path == "-" {
		name = "standard output"
	}
	interrupts, stopWatching := watchSignals()
	// Stopping waits on another thread for each signal, which is an eighth of a small run. The program is usually over first.
	defer func() { go stopWatching() }()
	pending, err := newDraft(path, stdout)
	if err != nil {
		return failure("write", name, err)
	}
	defer pending.discard()
	ctx, stop := context.WithCancel(ctx)
	defer stop()

	done := make(chan error, 1)
	go func() {
		defer pending.discard() // in case produce panics
		done <- complete(ctx, name, pending, assembler, produce)
	}()
	select {
	case err := <-done:
		return err
	case received := <-interrupts:
		return failure("write", name, errors.New("stopped by a signal ("+received.String()+")"))
	}
}

// complete fills the draft and publishes it.
func complete(ctx context.Context, name string, pending draft, assembler *Assembler, produce func(io.Writer) error) (err error) {
	out := &output{name: name, to: pending}
	if assembler != nil {
		err = assembler.assemble(ctx, name, out, produce)
	} else {
		err = out.fill(produce)
	}
	if err != nil {
		return err
	}
	err = ctx.Err()
	if err == nil {
		err = pending.publish()
	}
	if err != nil {
		return failure("write", name, err)
	}
	return nil
}

// watchSignals keeps signals from ending the process before it has tidied up.
func watchSignals() (interrupts <-chan os.Signal, stop func()) {
	received, brokenPipes := make(chan os.Signal, 1), make(chan os.Signal, 1)
	for _, s := range [...]os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(received, s)
		}
	}
	signal.Notify(brokenPipes, syscall.SIGPIPE) // the write fails instead
	return received, func() {
		signal.Stop(received)
		signal.Stop(brokenPipes)
	}
}

// An output words the errors of a writer for the user, and remembers the last.
type output struct {
	name string
	to   io.Writer
	err  error
}

func (o *output) Write(data []byte) (int, error) {
	n, err := o.to.Write(data)
	if err != nil {
		o.err = failure("write", o.name, err)
	}
	return n, o.err
}

// fill runs produce. A failed write fails it, even if produce takes no notice.
func (o *output) fill(produce func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(o, 64<<10)
	if err := produce(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

func newDraft(path string, stdout io.Writer) (draft, error) {
	switch path {
	case "":
		return nil, errors.New("the name is empty; use - for standard output")
	case os.DevNull:
		return nowhere{io.Discard}, nil
	case "-", "/dev/stdout", "/dev/fd/1":
		return &spool{limit: spoolMemory, to: stdout}, nil
	}
	existing, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	case existing.IsDir():
		return nil, errFolder
	case !existing.Mode().IsRegular():
		return &spool{limit: spoolMemory, device: path}, nil
	}
	target, isDescriptor := followLinks(path)
	if isDescriptor {
		return &spool{limit: spoolMemory, device: path}, nil
	}
	return newSibling(target, existing)
}

// followLinks returns the file that path leads to, which need not exist.
// It stops at the name of an open descriptor, whose holder would not see a rename.
func followLinks(path string) (target string, isDescriptor bool) {
	const maxLinks = 255 // more than any system follows
	for range maxLinks {
		dir, _ := filepath.Split(path) // Dir would take ".." back through a linked folder
		if dir == "/dev/fd/" || strings.HasPrefix(dir, "/proc/") && strings.HasSuffix(dir, "/fd/") {
			return path, true
		}
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		path = link
		if !filepath.IsAbs(link) {
			path = dir + link
		}
	}
	return path, false
}
