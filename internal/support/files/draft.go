package files

// The three kinds of draft: for the null device, a regular file, and anything else.

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync/atomic"
)

type nowhere struct{ io.Writer }

func (nowhere) publish() error { return nil }
func (nowhere) discard()       {}

// A sibling is a temporary file in the folder of its target.
type sibling struct {
	*os.File
	target string
}

// newSibling starts a replacement for target. existing is nil if there is no such file.
func newSibling(target string, existing fs.FileInfo) (draft, error) {
	mode := fs.FileMode(0o666) // less the umask, which os.CreateTemp would not apply
	if existing != nil {
		// A rename would get past the file's own protection.
		probe, err := os.OpenFile(target, os.O_WRONLY, 0)
		if err != nil {
			return nil, err
		}
		probe.Close()
		mode = existing.Mode().Perm()
	}
	dir, _ := filepath.Split(target)
	file, err := os.OpenFile(fmt.Sprintf("%s.rs4gc-%016x.tmp", dir, rand.Uint64()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, errors.New("its folder does not exist")
	case errors.Is(err, fs.ErrPermission):
		return nil, fmt.Errorf("no file can be made in its folder: %w", fs.ErrPermission)
	case err != nil:
		return nil, err
	case existing != nil:
		_ = file.Chmod(mode) // undoes the umask; some file systems have no modes
	}
	return sibling{file, target}, nil
}

func (s sibling) publish() error {
	if err := s.Close(); err != nil {
		return err
	}
	return os.Rename(s.Name(), s.target)
}

func (s sibling) discard() {
	s.Close()
	os.Remove(s.Name())
}

// spoolMemory is how many bytes a spool holds in memory.
const spoolMemory = 64 << 20

// A spool holds output for a writer or, if that is nil, for the device at a path.
type spool struct {
	to     io.Writer
	device string

	limit, size int
	head        [][]byte                // about the first limit bytes
	tail        atomic.Pointer[os.File] // the rest
}

func (s *spool) Write(data []byte) (int, error) {
	if s.size >= s.limit && s.tail.Load() == nil {
		s.spill()
	}
	if tail := s.tail.Load(); tail != nil {
		return tail.Write(data)
	}
	s.head, s.size = append(s.head, bytes.Clone(data)), s.size+len(data)
	return len(data), nil
}

func (s *spool) spill() {
	tail, err := os.CreateTemp("", "rs4gc-*.tmp")
	if err != nil {
		s.limit = math.MaxInt // with nowhere to spill to, memory has to do
		return
	}
	os.Remove(tail.Name()) // where the system allows this, not even a kill leaves it behind
	s.tail.Store(tail)
}

func (s *spool) publish() error {
	if s.to != nil {
		return s.copyTo(s.to)
	}
	device, err := os.OpenFile(s.device, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	return errors.Join(s.copyTo(device), device.Close())
}

func (s *spool) copyTo(out io.Writer) error {
	for _, chunk := range s.head {
		if _, err := out.Write(chunk); err != nil {
			return err
		}
	}
	if tail := s.tail.Load(); tail != nil {
		_, err := io.Copy(out, io.NewSectionReader(tail, 0, math.MaxInt64))
		return err
	}
	return nil
}

func (s *spool) discard() {
	if tail := s.tail.Load(); tail != nil {
		tail.Close()
		os.Remove(tail.Name())
	}
}
