// Package files reads modules and replaces output files.
//
// Input is read in chunks, of which a regular file needs one, and that chunk
// becomes the module's text without a copy. Bitcode goes through LLVM's tools.
package files

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"unsafe"

	"golang.org/x/text/encoding/unicode"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// The sizes of the chunks that hold a stream of unknown length.
const (
	firstChunk   = 32 << 10
	largestChunk = 8 << 20
)

var errFolder = errors.New("it is a folder; name a file")

// A Module is the text of a file.
type Module struct {
	Text string
	// WrittenBy and ReadBy are, for bitcode, the versions of LLVM that wrote it and that made the text, or 0.
	WrittenBy, ReadBy int
	// Evict, if not nil, frees the memory of the text until it is next read.
	Evict func()
}

// Read returns the module at path, or on stdin if path is "-".
// A fault in the content, as opposed to the file, is a *diag.Diagnostic.
func Read(ctx context.Context, path string, stdin io.Reader) (m Module, err error) {
	text, err := ReadRaw(ctx, path, stdin)
	if err != nil {
		return m, err
	}
	if IsBitcode(text) {
		text, err = m.disassemble(ctx, text)
	}
	if err != nil {
		return m, failure("read", inputName(path), err)
	}
	m.Text, err = Decode(text)
	return m, err
}

// Map is Read for a program that reads one module. It may map the file, for as long as the program runs.
func Map(ctx context.Context, path string, stdin io.Reader) (Module, error) {
	data, evict := mapLarge(path)
	text := unsafe.String(unsafe.SliceData(data), len(data))
	if data == nil || IsBitcode(text) {
		return Read(ctx, path, stdin)
	}
	text, err := Decode(text)
	return Module{Text: text, Evict: evict}, err
}

// ReadRaw is Read, but returns the bytes as they are.
func ReadRaw(ctx context.Context, path string, stdin io.Reader) (string, error) {
	in := stdin
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", failure("read", path, err)
		}
		defer file.Close()
		in = file
	}
	content, err := readAll(ctx, in, reader.MaxSourceSize)
	if err != nil {
		return "", failure("read", inputName(path), err)
	}
	return content, nil
}

func inputName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// readAll reads to the end of in, unless that is more than limit bytes away.
func readAll(ctx context.Context, in io.Reader, limit int) (string, error) {
	size := firstChunk
	if file, ok := in.(fs.File); ok {
		switch info, err := file.Stat(); {
		case err != nil: // reading will say what is wrong
		case info.IsDir():
			return "", errFolder
		case info.Mode().IsRegular() && info.Size() > int64(limit):
			return "", tooLong(limit)
		case info.Mode().IsRegular() && info.Size() > 0:
			size = int(info.Size()) + 1 // room to meet the end
		}
	}
	if memory, ok := in.(*bytes.Reader); ok {
		if memory.Len() > limit {
			return "", tooLong(limit)
		}
		size = memory.Len() + 1
	}
	var chunks [][]byte
	for total := 0; ctx.Err() == nil; size = min(2*size, largestChunk) {
		chunk := make([]byte, size)
		n, err := fill(in, chunk)
		total += n
		if total > limit {
			return "", tooLong(limit)
		}
		chunks = append(chunks, chunk[:n])
		if errors.Is(err, io.EOF) {
			return join(chunks), nil
		}
		if err != nil {
			return "", err
		}
	}
	return "", ctx.Err()
}

// fill is io.ReadFull, but does not confuse the end of a stream with one that was cut short.
func fill(in io.Reader, chunk []byte) (filled int, err error) {
	for n := 0; filled < len(chunk) && err == nil; filled += n {
		n, err = in.Read(chunk[filled:])
	}
	return filled, err
}

// join takes over chunks, which nothing may change afterwards.
func join(chunks [][]byte) string {
	data := chunks[0]
	if len(chunks) > 1 {
		data = bytes.Join(chunks, nil)
	}
	return unsafe.String(unsafe.SliceData(data), len(data))
}

func tooLong(limit int) error {
	return diag.Errorf(0, "the module is longer than %d bytes, which is the limit; split it", limit)
}

// Decode turns the content of a text file into what the readers take: it drops
// a byte-order mark and converts UTF-16. The error is a *diag.Diagnostic.
func Decode(text string) (string, error) {
	switch {
	case IsBitcode(text):
		return "", diag.Errorf(0, "this is LLVM bitcode, not text; convert it with llvm-dis")
	case strings.HasPrefix(text, "\xff\xfe\x00\x00"), strings.HasPrefix(text, "\x00\x00\xfe\xff"):
		return "", diag.Errorf(0, "this text is in UTF-32; save it as UTF-8")
	case strings.HasPrefix(text, "\xff\xfe"), strings.HasPrefix(text, "\xfe\xff"):
		decoded, err := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().String(text)
		if err != nil || len(text)%2 != 0 {
			return "", diag.Errorf(0, "this UTF-16 text is damaged or cut short; save it again, as UTF-8")
		}
		text = decoded
	case len(text) >= 4 && (text[0] == 0) != (text[1] == 0) && (text[0] == 0) == (text[2] == 0) && (text[1] == 0) == (text[3] == 0):
		return "", diag.Errorf(0, "this looks like UTF-16 without a byte-order mark; save it as UTF-8")
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil
}

// failure words an error of the system for the user, who knows the file as name.
func failure(verb, name string, err error) error {
	var pathError *fs.PathError
	var linkError *os.LinkError
	if errors.As(err, &pathError) {
		err = pathError.Err
	} else if errors.As(err, &linkError) {
		err = linkError.Err
	}
	return fmt.Errorf("cannot %s %s: %w", verb, diag.Printable(name), err)
}
