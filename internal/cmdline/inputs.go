package cmdline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/dense"
	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

// ProtectInputs refuses an output that would replace one of the inputs, under whatever name. An input may be "-".
func ProtectInputs(inputs []string, outputs ...string) error {
	for _, output := range outputs {
		if output != "-" && slices.ContainsFunc(inputs, func(input string) bool { return isSameFile(input, output) }) {
			return UsageErrorf("that would replace the input %s; give the output another name", diag.Printable(output))
		}
	}
	return nil
}

// KeepApart refuses outputs that would replace each other. An empty name is no output.
func KeepApart(outputs ...string) error {
	outputs = slices.DeleteFunc(slices.Clone(outputs), func(name string) bool { return name == "" || name == os.DevNull })
	for i, output := range outputs {
		isSame := func(other string) bool {
			return filepath.Clean(other) == filepath.Clean(output) || isSameFile(other, output)
		}
		if slices.ContainsFunc(outputs[:i], isSame) {
			return UsageErrorf("two outputs are named %s; give each its own file", diag.Printable(output))
		}
	}
	return nil
}

// isSameFile holds only of a regular file. The first may be "-", for standard input.
func isSameFile(first, second string) bool {
	a, err := os.Stat(first)
	if first == "-" {
		a, err = os.Stdin.Stat()
	}
	if err != nil || !a.Mode().IsRegular() {
		return false
	}
	b, err := os.Stat(second)
	return err == nil && os.SameFile(a, b)
}

// readList reads a text file that stands for arguments.
func readList(ctx context.Context, path string) (string, error) {
	if path == "-" {
		return "", UsageErrorf("a list cannot come from standard input; name a file")
	}
	content, err := files.ReadRaw(ctx, path, nil)
	if err != nil {
		return "", err
	}
	text, err := files.Decode(content)
	if err == nil && strings.Contains(text, "\x00") {
		err = errors.New("it is not text")
	}
	if err != nil {
		return "", fmt.Errorf("cannot read %s: %s", diag.Printable(path), err.Error())
	}
	return text, nil
}

// maxResponseFiles also ends a cycle.
const maxResponseFiles = 1000

// flagsWithSigils may be followed by a value that starts with @.
var flagsWithSigils = []string{leafFlag, "func", "value"}

// ResponseFiles are those that stood for arguments.
type ResponseFiles struct {
	Paths []string
	// Failure is that of the first that could not be read. It waits for the flags that say how to print it.
	Failure error
}

// ExpandResponseFiles puts the words of FILE in place of each argument @FILE. As in
// LLVM's tools, they may name further files, and an argument that names none stays.
func ExpandResponseFiles(ctx context.Context, args []string) (expanded []string, read ResponseFiles, err error) {
	pending := slices.Clone(args)
	slices.Reverse(pending)
	for len(pending) > 0 {
		arg := dense.Pop(&pending)
		path, isFile := strings.CutPrefix(arg, "@")
		isValue := len(expanded) > 0 && slices.Contains(flagsWithSigils, flagName(expanded[len(expanded)-1]))
		if !isFile || isValue || isMissing(path) {
			expanded = append(expanded, arg)
			continue
		}
		read.Paths = append(read.Paths, path)
		if len(read.Paths) > maxResponseFiles {
			return nil, read, UsageErrorf("%s includes itself, or there are more than %d response files", diag.Printable(arg), maxResponseFiles)
		}
		text, err := readList(ctx, path)
		read.Failure = cmp.Or(read.Failure, err)
		words := splitWords(text)
		slices.Reverse(words)
		pending = append(pending, words...)
	}
	return expanded, read, nil
}

// flagName returns "" for an argument that is no flag.
func flagName(arg string) string {
	if !strings.HasPrefix(arg, "-") {
		return ""
	}
	return strings.TrimLeft(arg, "-")
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// splitWords splits at white space, except within quotes or after a backslash. On Windows that is a character like any other.
// As in LLVM's tools, an empty pair of quotes is no word.
func splitWords(text string) (words []string) {
	var word []byte
	var quote byte
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text) && os.PathSeparator != '\\':
			i++
			word = append(word, text[i])
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
		case quote != 0 || !strings.ContainsRune(" \t\r\n", rune(c)):
			word = append(word, c)
		case len(word) > 0:
			words, word = append(words, string(word)), word[:0]
		}
	}
	if len(word) > 0 {
		words = append(words, string(word))
	}
	return words
}
