package files

import (
	"context"
	"io"
	"testing"
)

func readText(ctx context.Context, path string, stdin io.Reader) (string, error) {
	m, err := Read(ctx, path, stdin)
	return m.Text, err
}

func FuzzSurveyBitcode(f *testing.F) {
	f.Add("BC\xc0\xde5\x14\x00\x00\x05\x00\x00\x00b\x0c0$")
	f.Add("\xde\xc0\x17\x0b\x00\x00\x00\x00\xff\xff\xff\xff")
	f.Fuzz(func(t *testing.T, bitcode string) {
		if modules, _ := surveyBitcode(bitcode); modules > len(bitcode)/4 {
			t.Errorf("%d bytes hold %d modules", len(bitcode), modules)
		}
	})
}
