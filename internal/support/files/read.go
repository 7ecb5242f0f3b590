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
	"unsafe"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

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
	content, err := readAll(ctx, in, diag.MaxSourceSize)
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

// Decode turns the content of a text file into what the readers take: it drops a byte-order
// mark and converts UTF-16. Other text is returned as it is, without a copy, since the
// strings and comments of IR may hold any bytes. The error is a *diag.Diagnostic.
func Decode(content string) (string, error) {
	if IsBitcode(content) {
		return "", diag.Errorf(0, "this is LLVM bitcode, not text; convert it with llvm-dis")
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), content)
	if err != nil {
		return "", diag.Errorf(0, "this text cannot be decoded (%v); save it as UTF-8", err)
	}
	return text, nil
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
