package doctest

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestLinksResolve(t *testing.T) {
	var fromReadme, manual []string
	err := fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && (name == ".git" || name == "dist"):
			return fs.SkipDir
		case path.Ext(name) != ".md":
			return nil
		case path.Dir(name) == "docs":
			manual = append(manual, name)
		}
		for _, link := range readPage(t, name).relativeLinks() {
			checkLink(t, name, link)
			if name == "README.md" {
				fromReadme = append(fromReadme, link)
			}
		}
		return nil
	})
	if err != nil || len(manual) == 0 {
		t.Fatalf("the manual was not found: %v", err)
	}
	for _, name := range manual {
		if !slices.Contains(fromReadme, name) {
			t.Errorf("README.md has no link to %s", name)
		}
	}
}

func checkLink(t *testing.T, from, link string) {
	file, anchor, _ := strings.Cut(link, "#")
	target := from
	if file != "" {
		target = path.Join(path.Dir(from), file)
	}
	if _, err := os.Stat(filepath.Join(root, target)); err != nil || !fs.ValidPath(target) {
		t.Errorf("%s: the link %s leads to no file of the project", from, link)
	} else if anchor != "" && path.Ext(target) == ".md" && !slices.Contains(readPage(t, target).anchors(), anchor) {
		t.Errorf("%s: the link %s leads to no heading", from, link)
	}
}

func (p page) relativeLinks() (links []string) {
	prose := regexp.MustCompile("`[^`]*`").ReplaceAllString(strings.Join(p.prose, "\n"), "")
	for _, match := range regexp.MustCompile(`\]\(([^)\s]+)[^)]*\)`).FindAllStringSubmatch(prose, -1) {
		if !strings.Contains(match[1], ":") {
			links = append(links, match[1])
		}
	}
	return links
}

func (p page) anchors() (anchors []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN_ -]`)
	for _, line := range p.prose {
		if strings.HasPrefix(line, "#") {
			title := punctuation.ReplaceAllString(strings.TrimLeft(line, "# "), "")
			anchors = append(anchors, strings.ReplaceAll(strings.ToLower(title), " ", "-"))
		}
	}
	return anchors
}

func TestLinksAndAnchorsAreFound(t *testing.T) {
	p := parsePage("## LLVM's `opt` flags\n[a](a.md#b) ![c](c.png \"title\") [d](https://example.com) `f[0](x)`\n```\n# [e](e.md)\n```\n")
	if got := p.relativeLinks(); !slices.Equal(got, []string{"a.md#b", "c.png"}) {
		t.Errorf("links: %q", got)
	}
	if got := p.anchors(); !slices.Equal(got, []string{"llvms-opt-flags"}) {
		t.Errorf("anchors: %q", got)
	}
}
