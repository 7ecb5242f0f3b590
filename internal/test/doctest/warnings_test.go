package doctest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

func TestManualNamesEveryWarning(t *testing.T) {
	pages, err := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	var manual strings.Builder
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		manual.Write(text)
	}
	for name := diag.NoName + 1; name < diag.NumNames; name++ {
		if !strings.Contains(manual.String(), "`"+name.String()+"`") {
			t.Errorf("no page says what the warning %s means", name)
		}
	}
}
