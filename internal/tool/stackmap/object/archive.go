package object

// Static libraries, in the dialects of GNU, BSD and Windows.

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	archiveMark = "!<arch>\n"
	thinMark    = "!<thin>\n"
)

// IsArchive reports whether data starts as a static library.
func IsArchive(data []byte) bool {
	return bytes.HasPrefix(data, []byte(archiveMark)) || bytes.HasPrefix(data, []byte(thinMark))
}

// readArchive passes over members that are not objects, such as its index.
func readArchive(data []byte) (files []*File, err error) {
	const headerSize, nameEnd, sizeStart, sizeEnd = 60, 16, 48, 58
	if bytes.HasPrefix(data, []byte(thinMark)) {
		return nil, errors.New("it is a thin archive, which holds no objects; name one of them")
	}
	var longNames []byte
	for at := len(archiveMark); at < len(data); {
		header := string(data[at:min(at+headerSize, len(data))])
		if len(header) < headerSize {
			return nil, fmt.Errorf("the archive is cut short at byte %d", at)
		}
		size, err := strconv.Atoi(strings.TrimSpace(header[sizeStart:sizeEnd]))
		if err != nil || size < 0 || size > len(data)-at-headerSize {
			return nil, fmt.Errorf("the archive is damaged or cut short at byte %d", at)
		}
		name, content := memberName(strings.TrimSpace(header[:nameEnd]), data[at+headerSize:][:size], longNames)
		at += headerSize + size + size%2
		if name == "/" {
			longNames = content
		}
		if name == "" || name == "/" || readerFor(content) == nil {
			continue
		}
		file, err := ReadFile(content)
		if err != nil {
			return nil, fmt.Errorf("in its member %s: %w", diag.Printable(name), err)
		}
		file.Member = name
		files = append(files, file)
	}
	return files, nil
}

// memberName resolves a name that is too long for the header, and returns the content that follows it.
func memberName(short string, content, longNames []byte) (name string, rest []byte) {
	const longestName = 4096
	if digits, found := strings.CutPrefix(short, "#1/"); found {
		if length, err := strconv.Atoi(digits); err == nil && length >= 0 && length <= len(content) {
			return strings.TrimRight(string(content[:length]), "\x00"), content[length:]
		}
	}
	if digits, found := strings.CutPrefix(short, "/"); found {
		if offset, err := strconv.Atoi(digits); err == nil && offset >= 0 && offset < len(longNames) {
			long := longNames[offset:min(offset+longestName, len(longNames))]
			short = string(long[:max(bytes.IndexAny(long, "\n\x00"), 0)])
		}
	}
	return strings.TrimSuffix(short, "/"), content
}
