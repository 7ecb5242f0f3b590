// Package convert gives the stack maps in llc's output another format, whether that output is assembly or an
// ELF object. The package assembly edits the first kind. The second is edited here, to the same effect.
package convert

import (
	"errors"
	"fmt"
	"io"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/support/files"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/assembly"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

// ParseFormat returns the format of this name.
func ParseFormat(name string) (stackmap.Format, error) {
	for _, format := range []stackmap.Format{stackmap.LLVM, stackmap.Packed} {
		if name == format.String() {
			return format, nil
		}
	}
	return 0, fmt.Errorf("unknown form %q; the forms are llvm and packed", name)
}

// Write writes content with its maps in a format. Out must keep its first error, as a bufio.Writer does.
//
// A fault in assembly is a *diag.Diagnostic, whose position is in the text that is returned.
// A fault in an object is a plain error, which calls the object "it".
func Write(out io.Writer, content string, to stackmap.Format) (text string, err error) {
	if object.Is(content) {
		converted, err := Object([]byte(content), to)
		if err == nil {
			_, _ = out.Write(converted)
		}
		return "", err
	}
	file, text, err := ParseAssembly(content)
	switch {
	case err != nil:
		return text, err
	case to == stackmap.Packed:
		return text, file.WritePacked(out)
	}
	return text, file.WriteLLVM(out)
}

// ParseAssembly reads the content of a file that is no object. Its errors are *diag.Diagnostic, with positions in text.
func ParseAssembly(content string) (file *assembly.File, text string, err error) {
	if files.IsBitcode(content) {
		return nil, "", diag.Errorf(0, "this is LLVM bitcode, which has no stack map yet; compile it with llc first")
	}
	if text, err = files.Decode(content); err != nil {
		return nil, "", err
	}
	file, err = assembly.Parse(text)
	return file, text, err
}

// Object returns an object with its maps in a format. That is data itself if there is nothing to change.
func Object(data []byte, to stackmap.Format) ([]byte, error) {
	if object.IsArchive(data) {
		return nil, errors.New("it is an archive; convert each object before you add it")
	}
	if !relocatable.Is(data) {
		return nil, errors.New("it is not an ELF object; for Mach-O and COFF, convert the assembly that llc -filetype=asm writes")
	}
	file, err := relocatable.Parse(data)
	if err != nil {
		return nil, err
	}
	edit := expand
	if to == stackmap.Packed {
		edit = pack
	}
	sections, err := readMaps(file)
	if err != nil {
		return nil, err
	}
	changed, err := edit(file, sections)
	if err != nil {
		return nil, object.Located(err, stackmap.LLVM)
	}
	if dropFrameReader(file) || changed {
		return file.Bytes(), nil
	}
	return data, nil
}
