package reader_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/rs4gc/rs4gc/internal/ir/reader"
	"github.com/rs4gc/rs4gc/internal/support/files"
)

func TestWideTextGetsAnErrorThatNamesIt(t *testing.T) {
	for _, wide := range []encoding.Encoding{
		unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM), utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM),
		utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		for _, source := range []string{"; ModuleID = 'a'\r\ndeclare void @f()\r\n", "@g = global i8 0\n", "%T = type {}\n", "!0 = !{}\n", "/* a */\n"} {
			content, err := wide.NewEncoder().String(source)
			if err != nil {
				t.Fatal(err)
			}
			text, err := files.Decode(content)
			if err == nil {
				_, err = reader.Read(text, reader.Options{})
			}
			if err == nil || !strings.Contains(err.Error(), "save the text as UTF-8") {
				t.Errorf("%q in %v gives %v", source, wide, err)
			}
		}
	}
}
