package assembly

// How each object format keeps a code chunk for as long as its code, and no longer.

import (
	"slices"
	"strconv"
	"strings"
)

type platform uint8

const (
	elf platform = iota
	machO
	coff
)

// platformOf goes by the operands of the directive before LLVM's map.
func platformOf(section string) platform {
	switch operands := splitOperands(section); {
	case strings.HasPrefix(operands[0], "__"):
		return machO
	case len(operands) == 2 && operands[1] == `"dr"`:
		return coff
	}
	return elf
}

// localPrefix starts a label that the assembler does not make a symbol of.
func (p platform) localPrefix() string {
	if p == machO {
		return "L"
	}
	return ".L"
}

// tableSection returns the operands for a section that the linker keeps.
func (p platform) tableSection() string {
	return [...]string{
		elf:   `rs4gc_stackmap,"aR",@progbits`,
		machO: `__TEXT,__rs4gc_stackmap,regular,no_dead_strip`,
		coff:  `rs4gc_stackmap,"dr"`,
	}[p]
}

// codeSection returns the operands for the chunk of some code. A number gives each chunk a section of its own.
func (p platform) codeSection(code section, number int) string {
	operands := splitOperands(string(code))
	comdat := slices.Index(operands, "comdat")
	switch {
	case p == elf && comdat > 3:
		return `rs4gc_stackmap,"aG",@progbits,` + operands[comdat-1] + ",comdat"
	case p == elf:
		return `rs4gc_stackmap,"a",@progbits,unique,` + strconv.Itoa(number)
	case p == coff && len(operands) > 3 && operands[2] != "unique":
		return p.tableSection() + ",associative," + operands[3]
	}
	return p.tableSection()
}

// locatorNote lets the runtime library find the linked section when it cannot read the section headers.
// The linker keeps one copy, and resolves both distances.
const locatorNote = `	.section	.note.rs4gc,"aGR",@note,rs4gc.stackmap.note,comdat
	.p2align	2
	.4byte	6, 8, 1
	.asciz	"rs4gc"
	.p2align	2
	.hidden	__start_rs4gc_stackmap
	.hidden	__stop_rs4gc_stackmap
	.4byte	__start_rs4gc_stackmap-.
	.4byte	__stop_rs4gc_stackmap-.
`
