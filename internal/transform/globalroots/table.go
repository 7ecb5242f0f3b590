package globalroots

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
)

const (
	version    = 2
	tableKind  = 'G'
	headerSize = 8
	noteType   = 2
)

// The targets whose objects are not ELF.
var (
	machOTriples = regexp.MustCompile(`-(darwin|macos|ios|tvos|watchos|xros|driverkit|macho)`)
	coffTriples  = regexp.MustCompile(`-(windows|win32|mingw|cygwin|uefi)`)
)

func isELF(m *ir.Module) bool {
	return !machOTriples.MatchString(m.Triple) && !coffTriples.MatchString(m.Triple) && !strings.HasPrefix(m.Triple, "wasm")
}

var tableSection = regexp.MustCompile(`section "[^"]*rs4gc(_globals|\$m)"`)

// alreadyListed returns the globals that the tables of an earlier run refer to.
func alreadyListed(m *ir.Module) map[string]bool {
	listed := map[string]bool{}
	for _, item := range m.Items {
		if g := item.Global; g != nil && strings.HasPrefix(g.Name, "rs4gc.") && tableSection.MatchString(g.Text) {
			for _, named := range escape.NamedBy(m, g) {
				listed[named.Ref] = true
			}
		}
	}
	return listed
}

// A writer adds tables to a module.
type writer struct {
	m         *ir.Module
	word      *ir.Type // an integer as wide as a native pointer
	isELF     bool
	signature uint64
	used      []string // the globals that it has added, and that nothing names
}

func addTables(m *ir.Module, variables []variable, frames Frames) error {
	w := &writer{m: m, word: m.Types.Int(m.Layout.PointerBits(0)), isELF: isELF(m), signature: signatureOf(m)}
	// The linker may discard a comdat, and then nothing outside it may refer to this module's copy of a member.
	var ungrouped []variable
	grouped := map[string][]variable{}
	for _, v := range variables {
		if comdat := comdatOf(v.Global); comdat != "" && (v.IsLocal || mayBeOverridden(v.Global)) {
			grouped[comdat] = append(grouped[comdat], v)
		} else {
			ungrouped = append(ungrouped, v)
		}
	}
	if frames != Unstated || len(ungrouped) > 0 {
		w.addTable(unusedName(m, "rs4gc.globals"), "", w.frameReader(frames), ungrouped)
	}
	for _, comdat := range slices.Sorted(maps.Keys(grouped)) {
		w.addTable(w.nameAfter("group", grouped[comdat][0].Global), ", comdat("+comdat+")", "0", grouped[comdat])
	}
	if len(w.used) == 0 {
		return nil
	}
	return markUsed(m, w.used...)
}

func (w *writer) nameAfter(kind string, g *ir.Global) string {
	return unusedName(w.m, "rs4gc."+kind+"."+g.Name)
}

func (w *writer) frameReader(frames Frames) string {
	const ref = "@" + gc.FrameReader
	switch frames {
	case Unstated:
		return "0"
	case LinkedFrames:
		return "1"
	}
	if declared := w.m.Global(ref); declared != nil {
		return w.address(declared.Type.String(), ref, 0)
	}
	define(w.m, "%s = external constant i8", ref)
	return w.address("ptr", ref, 0)
}

// address spells the address of a byte in a global as a word.
func (w *writer) address(pointerType, ref string, offset uint64) string {
	if offset > 0 {
		ref = fmt.Sprintf("getelementptr inbounds (i8, %s %s, i64 %d)", pointerType, ref, offset)
	}
	return fmt.Sprintf("ptrtoint (%s %s to %s)", pointerType, ref, w.word)
}

// ownCopy returns the address of this module's definition, by which the library sees whether the linker chose it.
func (w *writer) ownCopy(g *ir.Global) string {
	if !w.isELF || !mayBeOverridden(g) {
		return "0"
	}
	alias := w.nameAfter("own", g)
	define(w.m, "%s = private alias i8, %s %s", alias, g.Type, g.Ref)
	return w.address(g.Type.String(), alias, 0)
}

func (w *writer) addTable(name, comdat, frameReader string, variables []variable) {
	var words strings.Builder
	count := uint64(1)
	fmt.Fprintf(&words, "%s %s", w.word, frameReader)
	addRow := func(first, second string, third, fourth uint64) {
		fmt.Fprintf(&words, ", %s %s, %[1]s %[3]s, %[1]s %[4]d, %[1]s %[5]d", w.word, first, second, third, fourth)
		count += 4
	}
	for _, v := range variables {
		addRow(w.address(v.Type.String(), v.Ref, 0), w.ownCopy(v.Global), w.m.Layout.Size(v.ValueType), uint64(len(v.runs)))
		for _, r := range v.runs {
			addRow(strconv.FormatUint(r.offset, 10), strconv.FormatUint(r.count, 10), r.stride, r.size)
		}
	}
	section := "rs4gc_globals"
	if machOTriples.MatchString(w.m.Triple) {
		section = "__DATA,__" + section
	} else if coffTriples.MatchString(w.m.Triple) {
		section = ".rs4gc$m" // an image keeps only eight letters of a name
	}
	// It is not constant, so that a PIE's loader may fill in the addresses.
	array, wordSize := fmt.Sprintf("[%d x %s]", count, w.word), w.m.Layout.Size(w.word)
	define(w.m, "%s = private global { i8, i8, i16, i32, %s } { i8 %d, i8 %d, i16 0, i32 %d, %[2]s [%[6]s] }, section %q%s, align %d%s",
		name, array, version, tableKind, len(variables), words.String(), section, comdat, wordSize, unpadded)
	w.used = append(w.used, name)
	if w.isELF {
		w.addNote(name, headerSize+count*wordSize, comdat)
	}
	if w.isELF && len(variables) > 0 { // ORC's linker keeps only what a symbol of the module's own leads to
		define(w.m, "%s = weak hidden alias i8, ptr %s", unusedName(w.m, fmt.Sprintf("%s.%016x", ir.Unquote(name[1:]), w.signature)), name)
	}
}

// unpadded keeps AddressSanitizer from adding to what the library reads.
const unpadded = ", no_sanitize_address"

// addNote lets the library find a table when it cannot read the section headers.
func (w *writer) addNote(table string, size uint64, comdat string) {
	const firstField = 20
	note := unusedName(w.m, ir.Unquote(table[1:])+".note")
	distance := func(to, from uint64) string {
		difference := fmt.Sprintf("sub (%s %s, %[1]s %[3]s)", w.word, w.address("ptr", table, to), w.address("ptr", note, from))
		if w.m.Layout.PointerBits(0) <= 32 {
			return difference
		}
		return fmt.Sprintf("trunc (%s %s to i32)", w.word, difference)
	}
	define(w.m, `%s = private constant { i32, i32, i32, [8 x i8], i32, i32 } { i32 6, i32 8, i32 %d, [8 x i8] c"rs4gc\00\00\00", i32 %s, i32 %s }, section ".note.rs4gc"%s, align 4%s`,
		note, noteType, distance(0, firstField), distance(size, firstField+4), comdat, unpadded)
	w.used = append(w.used, note)
}
