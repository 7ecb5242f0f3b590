package cmdline

import (
	"errors"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
)

// ConvertMaps is "rs4gc stackmap --to" on the content of the file, which is assembly or an object.
func (s *Source) ConvertMaps(out io.Writer, content string, to stackmap.Format) (err error) {
	s.Source, err = convert.Write(out, content, to)
	if _, isLocated := errors.AsType[*diag.Diagnostic](err); err == nil || isLocated {
		return s.Reported(err)
	}
	return fmt.Errorf("cannot convert %s: %s", diag.Printable(s.Name), diag.Printable(err.Error()))
}
