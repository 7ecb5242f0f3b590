package files

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const module = "; é😀\r\ndefine void @f() {\n  ret void\n}\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("got error %v, want %q", err, message)
	}
}

func wantLocatedError(t *testing.T, err error, message string) {
	t.Helper()
	var located *diag.Diagnostic
	if wantError(t, err, message); !errors.As(err, &located) {
		t.Errorf("%v is not a diagnostic", err)
	}
}

func utf16(t *testing.T, order unicode.Endianness) string {
	text, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(module)
	must(t, err)
	return text
}

func TestReadDecodes(t *testing.T) {
	for name, content := range map[string]string{
		"UTF-8":     module,
		"with mark": "\xef\xbb\xbf" + module,
		"UTF-16LE":  utf16(t, unicode.LittleEndian),
		"UTF-16BE":  utf16(t, unicode.BigEndian),
	} {
		path := filepath.Join(t.TempDir(), "in.ll")
		must(t, os.WriteFile(path, []byte(content), 0o666))
		for _, from := range []string{path, "-"} {
			if got, err := readText(t.Context(), from, iotest.OneByteReader(strings.NewReader(content))); err != nil || got != module {
				t.Errorf("%s from %s: got %q, %v", name, from, got, err)
			}
		}
	}
}

func TestDecodeKeepsOtherBytes(t *testing.T) {
	for _, text := range []string{"", "B", "; caf\xe9\n", "\x00\x00\x00\x00"} {
		if got, err := Decode(text); err != nil || got != text {
			t.Errorf("Decode(%q) = %q, %v", text, got, err)
		}
		if got, err := Decode("\xef\xbb\xbf" + text); err != nil || got != text {
			t.Errorf("after a mark, Decode(%q) = %q, %v", text, got, err)
		}
	}
}

func TestDecodeRefusesBitcode(t *testing.T) {
	for _, content := range []string{"BC\xc0\xde5\x14", "\xde\xc0\x17\x0b\x00"} {
		_, err := Decode(content)
		wantLocatedError(t, err, "bitcode")
	}
}

func TestReadJoinsChunks(t *testing.T) {
	for _, length := range []int{0, firstChunk - 1, firstChunk, firstChunk + 1, 10 * firstChunk} {
		want := strings.Repeat("0123456", length)[:length]
		if got, err := readAll(t.Context(), strings.NewReader(want), length); err != nil || got != want {
			t.Errorf("%d bytes: got %d, %v", length, len(got), err)
		}
	}
}

type endless struct{}

func (endless) Read(data []byte) (int, error) { return len(data), nil }

func TestReadFailures(t *testing.T) {
	dir := t.TempDir()
	_, err := readText(t.Context(), dir, nil)
	wantError(t, err, "cannot read "+dir+": it is a folder")

	if _, err = readText(t.Context(), filepath.Join(dir, "missing.ll"), nil); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}

	_, err = readText(t.Context(), "-", iotest.ErrReader(io.ErrUnexpectedEOF))
	wantError(t, err, "cannot read standard input: unexpected EOF")

	_, err = readAll(t.Context(), endless{}, 1<<20)
	wantLocatedError(t, err, "longer than 1048576 bytes")

	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = Read(cancelled, "-", endless{}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled read gives %v", err)
	}
}

func TestReadRefusesALongFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "sparse.ll")
	must(t, os.WriteFile(path, nil, 0o666))
	must(t, os.Truncate(path, diag.MaxSourceSize+1))
	_, err := readText(t.Context(), path, nil)
	wantLocatedError(t, err, "which is the limit")
}
