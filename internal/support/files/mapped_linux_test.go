package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMappedTextOutlastsChangesToItsFile(t *testing.T) {
	text := strings.Repeat("; a line\n", shortestMapped/4)
	for name, later := range map[string]string{"truncated": "", "overwritten": strings.ToUpper(text)} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "large.ll")
			if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
				t.Fatal(err)
			}
			module, err := Map(t.Context(), path, nil)
			if err != nil {
				t.Fatal(err)
			}
			if module.Evict == nil {
				t.Skip("this file system has no leases")
			}
			module.Evict()
			if err := os.WriteFile(path, []byte(later), 0o666); err != nil {
				t.Fatal(err)
			}
			module.Evict()
			if module.Text != text {
				t.Error("the text changed with its file")
			}
		})
	}
}

func TestFileThatIsOpenForWritingIsCopied(t *testing.T) {
	text := strings.Repeat("\n", shortestMapped)
	file, err := os.Create(filepath.Join(t.TempDir(), "large.ll"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if _, err := file.WriteString(text); err != nil {
		t.Fatal(err)
	}
	module, err := Map(t.Context(), file.Name(), nil)
	if err != nil {
		t.Fatal(err)
	}
	if err := file.Truncate(0); err != nil {
		t.Fatal(err)
	}
	if module.Text != text {
		t.Error("the text changed with its file")
	}
}
