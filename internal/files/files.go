// Package files reads modules and replaces output files.
package files

import (
	"bytes"
	"context"
	"io"
	"os"
)

// Read returns the text of the module at path, or on stdin if path is "-".
func Read(_ context.Context, path string, stdin io.Reader) (string, error) {
	if path == "-" {
		data, err := io.ReadAll(stdin)
		return string(data), err
	}
	data, err := os.ReadFile(path)
	return string(data), err
}

// Replace gives path, or stdout if path is "-", all that produce writes, or nothing if produce fails.
func Replace(_ context.Context, path string, stdout io.Writer, produce func(io.Writer) error) error {
	var text bytes.Buffer
	if err := produce(&text); err != nil {
		return err
	}
	if path == "-" {
		_, err := text.WriteTo(stdout)
		return err
	}
	return os.WriteFile(path, text.Bytes(), 0o666)
}
