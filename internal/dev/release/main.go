// Command release builds a static archive of rs4gc for each platform, and their checksums.
// Run it in a git clone:
//
//	go run ./internal/dev/release [-platforms linux/amd64,windows/arm64] [-o dist]
//
// Every file is dated by the commit, so one commit and one Go version give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const allPlatforms = "linux/amd64,linux/arm64,darwin/amd64,darwin/arm64,windows/amd64,windows/arm64"

func main() {
	list := flag.String("platforms", allPlatforms, "build for this `list` of platforms")
	dir := flag.String("o", "", "write into `folder` (default dist in the module's root)")
	flag.Parse()
	platforms, err := parsePlatforms(*list)
	if err == nil && flag.NArg() > 0 {
		err = fmt.Errorf("unexpected argument %q; pick platforms with -platforms", flag.Arg(0))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "release: error:", err)
		os.Exit(2)
	}
	if err := run(platforms, *dir); err != nil {
		fmt.Fprintln(os.Stderr, "release: error:", err)
		os.Exit(1)
	}
}

type platform struct{ os, arch string }

func parsePlatforms(list string) ([]platform, error) {
	var platforms []platform
	for name := range strings.SplitSeq(list, ",") {
		if !slices.Contains(strings.Split(allPlatforms, ","), name) {
			return nil, fmt.Errorf("unknown platform %q; the platforms are %s", name, allPlatforms)
		}
		system, arch, _ := strings.Cut(name, "/")
		if p := (platform{system, arch}); !slices.Contains(platforms, p) {
			platforms = append(platforms, p)
		}
	}
	return platforms, nil
}

// A checkout is the source that is being released.
type checkout struct {
	root, commit, version string
	date                  time.Time
}

func run(platforms []platform, dir string) error {
	source, err := findCheckout()
	if err != nil {
		return err
	}
	if dir == "" {
		dir = filepath.Join(source.root, "dist")
	}
	documents, err := commonMembers(os.DirFS(source.root))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums []byte
	for _, p := range platforms {
		name, archive, err := source.archive(p, documents)
		if err != nil {
			return fmt.Errorf("%s/%s: %w", p.os, p.arch, err)
		}
		if err := os.WriteFile(filepath.Join(dir, name), archive, 0o666); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(dir, name))
	}
	return os.WriteFile(filepath.Join(dir, "SHA256SUMS"), sums, 0o666)
}

// commonMembers returns the files of the source that every archive carries.
func commonMembers(source fs.FS) (members []member, err error) {
	library, err := fs.Glob(source, "runtime/*.[ch]")
	if err != nil {
		return nil, err
	}
	for _, name := range append([]string{"LICENSE", "README.md", "runtime/CMakeLists.txt"}, library...) {
		text, err := fs.ReadFile(source, name)
		if err != nil {
			return nil, err
		}
		members = append(members, member{name, 0o644, text})
	}
	return members, nil
}

func findCheckout() (*checkout, error) {
	root, err := output("", nil, "go", "list", "-m", "-f", "{{.Dir}}")
	if err != nil {
		return nil, err
	}
	head, err := output(root, nil, "git", "log", "-1", "--no-show-signature", "--format=%H %ct")
	if err != nil {
		return nil, fmt.Errorf("a release names its commit, so it is built in a git clone: %w", err)
	}
	commit, date, _ := strings.Cut(head, " ")
	seconds, err := strconv.ParseInt(date, 10, 64)
	if err != nil {
		return nil, err
	}
	version, err := output(root, nil, "git", "describe", "--tags", "--match=v[0-9]*", "--always", "--abbrev=12", "--dirty")
	if strings.HasSuffix(version, "-dirty") {
		commit += "-dirty"
	}
	return &checkout{root, commit, version, time.Unix(seconds, 0).UTC()}, err
}

// archive builds the program for p, and packs it.
func (c *checkout) archive(p platform, documents []member) (name string, content []byte, err error) {
	scratch, err := os.MkdirTemp("", "rs4gc-release-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(scratch)
	program, extension, pack := "rs4gc", ".tar.gz", packTar
	if p.os == "windows" {
		program, extension, pack = "rs4gc.exe", ".zip", packZip
	}
	env := []string{"CGO_ENABLED=0", "GOOS=" + p.os, "GOARCH=" + p.arch, "GOAMD64=v1", "GOARM64=v8.0"}
	built := filepath.Join(scratch, program)
	if _, err := output(c.root, env, "go", "build", "-trimpath", "-buildvcs=auto", "-ldflags=-s -w -X main.commit="+c.commit, "-o", built, mainPackage); err != nil {
		return "", nil, err
	}
	binary, err := os.ReadFile(built)
	if err != nil {
		return "", nil, err
	}
	licences, err := notices(c.root, env)
	if err != nil {
		return "", nil, err
	}
	folder := strings.Join([]string{"rs4gc", c.version, p.os, p.arch}, "-")
	content, err = pack(folder, c.date, append([]member{{program, 0o755, binary}, {"THIRD-PARTY-NOTICES", 0o644, licences}}, documents...))
	return folder + extension, content, err
}

const mainPackage = "./cmd/rs4gc"

// output runs a program in dir, with more variables, and returns what it prints.
func output(dir string, env []string, program string, args ...string) (string, error) {
	var complaints bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &complaints
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s %s: %w\n%s", program, args[0], err, bytes.TrimSpace(complaints.Bytes()))
	}
	return strings.TrimSpace(string(out)), nil
}
