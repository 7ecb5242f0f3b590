package assembly

import (
	"slices"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
)

// A File is assembly, with its maps read.
type File struct {
	text string
	maps []locatedMap // in LLVM's format
	// packedSections are the directives that switch to a section of a packed map.
	packedSections []line
}

// A locatedMap is a map and the text that holds it.
type locatedMap struct {
	*stackmap.Map
	// section is the directive before the map. Its fields are from start to end.
	section    line
	start, end int
	spelling   spelling
}

// Parse reads the maps of an assembly file. Its errors are *diag.Diagnostic.
func Parse(text string) (*File, error) {
	if err := checkIsAssembly(text); err != nil {
		return nil, err
	}
	file := &File{text: text}
	for offset := 0; ; {
		section, found := nextMapSection(text, offset)
		if !found {
			return file, checkHasNoMap(text, offset, len(text))
		}
		if err := checkHasNoMap(text, offset, section.start); err != nil {
			return nil, err
		}
		if !isLLVMSection(section.operand) {
			file.packedSections = append(file.packedSections, section)
			offset = section.next
			continue
		}
		located, err := readSection(text, section)
		if err != nil {
			return nil, err
		}
		if located.Map != nil {
			file.maps = append(file.maps, located)
		}
		offset = located.end
	}
}

// checkIsAssembly refuses the files that are most easily given in its place, which would seem to have no map.
func checkIsAssembly(text string) error {
	if i := strings.IndexByte(text, 0); i >= 0 {
		return diag.Errorf(diag.Pos(i), "this is not assembly, since it has a zero byte; use llc -filetype=asm")
	}
	firstLine, _, _ := strings.Cut(text, "\n")
	if i := strings.IndexByte(strings.TrimRight(firstLine, "\r"), '\r'); i >= 0 {
		return diag.Errorf(diag.Pos(i), loneReturns)
	}
	if strings.TrimSpace(text) == "" {
		return diag.Errorf(0, "this file is empty; llc may have failed")
	}
	for l := lineAt(text, 0); l.word != ""; l = lineAt(text, l.next) {
		switch {
		case l.isDirective():
			return nil
		case slices.Contains([]string{"source_filename", "target", "define", "declare"}, l.word):
			return diag.Errorf(diag.Pos(l.start), "this is LLVM IR, not assembly; compile it with llc first")
		}
	}
	return diag.Errorf(0, "this is not llc's assembly, since it has no directive such as .text or .section")
}

const loneReturns = "the lines of this file end in carriage returns alone; save it with line feeds"

// checkHasNoMap refuses a map that would otherwise pass through unread, between two offsets.
func checkHasNoMap(text string, from, to int) error {
	const label = "__LLVM_StackMaps:"
	for from < to {
		i := strings.Index(text[from:to], label)
		if i < 0 {
			break
		}
		at := from + i
		switch {
		case strings.HasSuffix(text[:at], "\r"):
			return diag.Errorf(diag.Pos(at), loneReturns)
		case strings.HasSuffix(text[:at], "\n"):
			return diag.Errorf(diag.Pos(at), "this stack map is not in the section that llc put it in; convert it before you rename the section")
		}
		from = at + len(label)
	}
	return nil
}

// nextMapSection finds the next directive that switches to the section of a map.
func nextMapSection(text string, offset int) (section line, found bool) {
	for {
		i := strings.Index(text[offset:], "_stackmap")
		if i < 0 {
			return line{}, false
		}
		section = lineAt(text, lineStart(text, offset+i))
		if section.word == ".section" && (isLLVMSection(section.operand) || isPackedSection(section.operand)) {
			return section, true
		}
		offset = section.next
	}
}

// sectionName returns the name in a directive's operands, which in Mach-O follows a segment's.
func sectionName(operand string) string {
	names := splitOperands(operand)
	if len(names) > 1 && strings.HasPrefix(names[1], "__") {
		return names[1]
	}
	return strings.Trim(names[0], `"`)
}

func isLLVMSection(operand string) bool { return stackmap.LLVM.HasSection(sectionName(operand)) }

func isPackedSection(operand string) bool { return stackmap.Packed.HasSection(sectionName(operand)) }

// readSection reads the map that follows a section's directive, if one does.
func readSection(text string, section line) (locatedMap, error) {
	in := newFieldReader(text, section.next)
	for in.current.isLabel() || isPreamble(in.current.word) {
		in.advance()
	}
	if in.end == section.next && (in.current.word == "" || switchesSection(in.current.word)) {
		return locatedMap{end: in.end}, nil
	}
	start := lineStart(text, in.current.start)
	m, err := stackmap.ReadLLVM(in)
	if err != nil {
		return locatedMap{}, err
	}
	if widthOf(in.current.word) != 0 {
		return locatedMap{}, diag.Errorf(in.Pos(), "the stack map is damaged: this field follows its last record")
	}
	return locatedMap{m, section, start, in.end, in.spelling}, nil
}

// isPreamble reports whether a directive is one that people add before a map, to find it at run time.
func isPreamble(directive string) bool {
	switch directive {
	case ".globl", ".global", ".hidden", ".weak", ".p2align", ".no_dead_strip", ".private_extern", ".weak_definition":
		return true
	}
	return false
}

// Maps returns the file's maps: LLVM's in order, and then what is packed.
func (f *File) Maps() ([]*stackmap.Map, error) {
	var maps []*stackmap.Map
	for _, located := range f.maps {
		maps = append(maps, located.Map)
	}
	if len(f.packedSections) == 0 {
		return maps, nil
	}
	unpacked, err := f.unpack()
	return append(maps, unpacked), err
}
