package assembly

// Packing replaces a map, and adds a local label at the start of each function. The function's own
// symbol will not do: another definition may take its place, and the distance to that is not known.

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
)

// ownLabel is in the name of every label that packing adds.
const ownLabel = "rs4gc_map"

// An edit replaces the text from start to end.
type edit struct {
	start, end int
	write      func()
}

// WritePacked writes the file with each of LLVM's maps packed. Out must keep its first error, as a bufio.Writer does.
func (f *File) WritePacked(out io.Writer) error {
	if _, err := f.Maps(); err != nil { // what is packed already passes through, unless it is damaged
		return err
	}
	labels, globals := f.labelsOfMaps(), f.globalFunctions()
	var edits []edit
	for i, located := range f.maps {
		p := &packer{
			fieldWriter: fieldWriter{out: out, spelling: located.spelling},
			source:      located, labels: labels, globals: globals, platform: platformOf(located.section.operand),
			isFirst: i == 0 && len(f.packedSections) == 0,
		}
		p.prefix = p.platform.localPrefix() + ownLabel + strconv.Itoa(len(f.packedSections)+i)
		planned, err := p.plan(lineStart(f.text, located.section.start))
		if err != nil {
			return err
		}
		edits = append(edits, planned...)
	}
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	copied := 0
	for _, e := range edits {
		if e.start < copied {
			return diag.Errorf(diag.Pos(e.start), "the stack map is damaged: it takes a label of its own section for a function")
		}
		_, _ = io.WriteString(out, f.text[copied:e.start])
		e.write()
		copied = e.end
	}
	_, _ = io.WriteString(out, f.text[copied:])
	if len(f.packedSections) == 0 {
		if err := globals.writeEmptyChunks(&fieldWriter{out: out, spelling: spelling{ending: lineEnding(f.text, 0)}}); err != nil {
			return err
		}
	}
	return f.cancelFrameReader(out)
}

// returnLabel returns the label in a record's offset, which llc writes as "label-function". It is empty for a number.
func returnLabel(record *stackmap.Record) string {
	name, _, _ := cutUnquoted(record.Offset.Expression, '-')
	return name
}

// labelName returns a symbol without the parentheses that older versions of llc put round one that starts with "$".
func labelName(symbol string) string { return strings.Trim(symbol, "()") }

// labelsOfMaps finds the labels that the maps name. One that is not defined has no name.
func (f *File) labelsOfMaps() map[string]label {
	labels := map[string]label{}
	for _, located := range f.maps {
		for _, function := range located.Functions {
			labels[labelName(function.Start.Expression)] = label{}
			for i := range function.Records {
				labels[returnLabel(&function.Records[i])] = label{}
			}
		}
	}
	if len(labels) > 0 {
		eachLabel(f.text, func(l label) {
			if _, wanted := labels[l.name]; wanted {
				labels[l.name] = l
			}
		})
	}
	return labels
}

// A packer is the packed.Sink for one map.
type packer struct {
	fieldWriter
	source   locatedMap
	labels   map[string]label
	globals  globalFunctions
	platform platform
	isFirst  bool
	prefix   string
	sized    int // how many lengths it has written
}

// plan returns the edits for the map, whose section starts at an offset.
func (p *packer) plan(sectionStart int) ([]edit, error) {
	encoding, err := packed.Encode(p.source.Map)
	if err != nil {
		return nil, err
	}
	var edits []edit
	for i := range p.source.Functions {
		if err := p.checkPlaces(i); err != nil {
			return nil, err
		}
		end := p.start(i).end
		edits = append(edits, edit{end, end, func() { fmt.Fprintf(p.out, "%s%s:", p.spelling.ending, p.startLabel(i)) }})
	}
	return append(edits, edit{sectionStart, p.source.end, func() { p.write(encoding) }}), nil
}

// tieToChunk ends a section of code with a reference to its chunk. So every linker keeps the chunk for
// as long as the code, and none folds the code with equal code (--icf), whose roots may be others.
func (p *packer) tieToChunk(first int) {
	p.directive(".section", string(p.start(first).section))
	p.directive(p.spelling.directives[4], p.chunkLabel(first)+"-.")
}

func (p *packer) chunkLabel(first int) string { return p.startLabel(first) + "_chunk" }

func (p *packer) start(function int) label {
	return p.labels[labelName(p.source.Functions[function].Start.Expression)]
}

func (p *packer) startLabel(function int) string { return p.prefix + "_f" + strconv.Itoa(function) }

// checkPlaces makes sure that the assembler can measure the way from a function's start to each of its calls in turn.
func (p *packer) checkPlaces(function int) error {
	f, previous := &p.source.Functions[function], p.start(function)
	if previous.name == "" {
		return diag.Errorf(diag.Pos(p.source.start), "the stack map's function %d, %q, is not a label of this file", function, f.Start.Expression)
	}
	previousOffset := uint64(0)
	for i := range f.Records {
		record := &f.Records[i]
		inOrder := record.Offset.Value >= previousOffset
		previousOffset = record.Offset.Value
		if record.Offset.Expression != "" {
			call := p.labels[returnLabel(record)]
			inOrder = call.end >= previous.end && (call.section == previous.section || call.section.identity() == previous.section.identity())
			previous = call
		}
		if !inOrder {
			return diag.Errorf(record.Pos, "this record's call is not in %s, after those of the records before it", f.Start.Expression)
		}
	}
	return nil
}

// chunks returns the functions that share each code chunk, in the order of their addresses.
func (p *packer) chunks() (chunks [][]int) {
	bySection := map[string]int{}
	for function := range p.source.Functions {
		section := p.start(function).section.identity()
		chunk, known := bySection[section]
		// Mach-O's linker moves each function by itself.
		if !known || p.platform == machO || p.start(function).end < p.end(chunks[chunk]) {
			chunk, bySection[section] = len(chunks), len(chunks)
			chunks = append(chunks, nil)
		}
		chunks[chunk] = append(chunks[chunk], function)
	}
	return chunks
}

// end returns where in the text the last label of a chunk is.
func (p *packer) end(chunk []int) int {
	function := chunk[len(chunk)-1]
	end := p.start(function).end
	if records := p.source.Functions[function].Records; len(records) > 0 {
		end = max(end, p.labels[returnLabel(&records[len(records)-1])].end)
	}
	return end
}

func (p *packer) write(encoding *packed.Encoding) {
	p.directive(".section", p.platform.tableSection())
	if p.platform == machO {
		p.label("l" + p.prefix) // a distance must start from a symbol
	}
	p.label(p.prefix + "_table")
	p.Bytes(encoding.Table())
	for _, functions := range p.chunks() {
		first := functions[0]
		p.directive(".section", p.platform.codeSection(p.start(first).section, first))
		// A chunk must not share a piece of the section with one that the linker may drop.
		if p.platform == machO && !p.globals.nameChunk(&p.fieldWriter, p.start(first).name) {
			p.label("l" + p.chunkLabel(first))
		}
		p.label(p.chunkLabel(first))
		encoding.WriteCode(p, functions)
		if p.platform == elf {
			p.tieToChunk(first)
		}
	}
	if p.platform == elf && p.isFirst {
		_, _ = io.WriteString(p.out, strings.ReplaceAll(locatorNote, "\n", p.spelling.ending))
	}
}

func (p *packer) Sized(body func()) {
	p.sized++
	begin, end := fmt.Sprintf("%s_begin%d", p.prefix, p.sized), fmt.Sprintf("%s_end%d", p.prefix, p.sized)
	p.directive(".uleb128", end+"-"+begin)
	p.label(begin)
	body()
	p.label(end)
}

func (p *packer) TableReference() { p.directive(p.spelling.directives[4], p.prefix+"_table-.") }

func (p *packer) Reference(to packed.Place) {
	name, offset := p.address(to)
	p.directive(p.spelling.directives[4], difference(name, ".", offset))
}

func (p *packer) Distance(from, to packed.Place) {
	fromName, fromOffset := p.address(from)
	toName, toOffset := p.address(to)
	p.directive(".uleb128", difference(toName, fromName, toOffset-fromOffset))
}

// address returns a place as a label, and an offset from it.
func (p *packer) address(place packed.Place) (name string, offset int64) {
	if place.Record == packed.FunctionStart {
		return p.startLabel(place.Function), 0
	}
	record := &p.source.Functions[place.Function].Records[place.Record]
	return cmp.Or(returnLabel(record), p.startLabel(place.Function)), int64(record.Offset.Value)
}

func difference(to, from string, addend int64) string {
	if addend == 0 {
		return to + "-" + from
	}
	return fmt.Sprintf("%s-%s%+d", to, from, addend)
}
