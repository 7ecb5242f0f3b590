package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestArchivesHoldAnExecutable(t *testing.T) {
	date, members := time.Unix(1_700_000_000, 0).UTC(), []member{{"rs4gc", 0o755, []byte("program")}}
	check := func(format, name string, info fs.FileInfo, content io.Reader) {
		if text := string(must(io.ReadAll(content))); name != "top/rs4gc" || info.Mode() != 0o755 || !info.ModTime().Equal(date) || text != "program" {
			t.Errorf("%s holds %s, mode %v, of %v: %q", format, name, info.Mode(), info.ModTime(), text)
		}
	}
	tarred := tar.NewReader(must(gzip.NewReader(bytes.NewReader(must(packTar("top", date, members))))))
	header := must(tarred.Next())
	check("tar", header.Name, header.FileInfo(), tarred)

	zipped := must(packZip("top", date, members))
	file := must(zip.NewReader(bytes.NewReader(zipped), int64(len(zipped)))).File[0]
	check("zip", file.Name, file.FileInfo(), must(file.Open()))
}

func TestArchivesCarryTheRuntime(t *testing.T) {
	members := must(commonMembers(os.DirFS("../../..")))
	for _, name := range []string{"LICENSE", "runtime/CMakeLists.txt", "runtime/rs4gc_roots.h", "runtime/rs4gc_core.h", "runtime/walk.c"} {
		if !slices.ContainsFunc(members, func(m member) bool { return m.name == name && len(m.content) > 0 }) {
			t.Errorf("the archives lack %s", name)
		}
	}
}

func TestNoticesCoverWhatIsLinked(t *testing.T) {
	text := string(must(notices("../../..", nil)))
	for part, want := range map[string]bool{"== The Go runtime": true, "== github.com/urfave/cli/v3 v3": true, "MIT License": true, "== pgregory.net/rapid": false} {
		if strings.Contains(text, part) != want {
			t.Errorf("the notices contain %q: %v", part, !want)
		}
	}
	if _, err := licencesIn(t.TempDir()); err == nil {
		t.Error("a module without a licence was accepted")
	}
}

func TestPlatforms(t *testing.T) {
	if platforms := must(parsePlatforms(allPlatforms + ",linux/amd64")); len(platforms) != 6 {
		t.Errorf("got %v", platforms)
	}
	if _, err := parsePlatforms("linux"); err == nil {
		t.Error("a platform without an architecture was accepted")
	}
}
