// Package listing shows stack maps, as text or JSON.
package listing

import (
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
)

// A Listing is what `rs4gc stackmap` shows of a file.
type Listing struct {
	Maps    []Map   `json:"maps"`
	Summary Summary `json:"summary"`
}

// A Summary adds up the maps.
type Summary struct {
	Functions  int `json:"functions"`
	Safepoints int `json:"safepoints"`
	Roots      int `json:"roots"`
	// MapBytes is missing for packed assembly, and CodeBytes for any assembly.
	MapBytes int `json:"map_bytes,omitempty"`
	// LLVMBytes is the size in LLVM's format, with a pair for each root, and constants aside.
	LLVMBytes int    `json:"llvm_bytes"`
	CodeBytes uint64 `json:"code_bytes,omitempty"`
}

// A Map is one map of a file.
type Map struct {
	Format string `json:"format"`
	// Member is the object that it is in, if the file is an archive.
	Member    string     `json:"member,omitempty"`
	Bytes     int        `json:"bytes,omitempty"`
	Functions []Function `json:"functions"`
}

// A Function is a function with records. Only a linked file has addresses, and a stripped one has no names.
type Function struct {
	Name    string `json:"name,omitempty"`
	Address uint64 `json:"address,omitempty"`
	// FrameSize is null if it varies.
	FrameSize  *uint64     `json:"frame_size"`
	Safepoints []Safepoint `json:"safepoints"`
}

// A Safepoint is a record.
type Safepoint struct {
	// Form is "statepoint", "frame", or "other" for a patchpoint or a call of llvm.experimental.stackmap.
	Form string `json:"form"`
	ID   uint64 `json:"id"`
	// Offset is from the function's start to the return address. Assembly has Label instead.
	Offset *uint64 `json:"offset,omitempty"`
	Label  string  `json:"label,omitempty"`
	Roots  []Root  `json:"roots"`
	// Runs are further roots, in large stack objects.
	Runs    []Run               `json:"runs,omitempty"`
	Allocas []stackmap.Location `json:"allocas,omitempty"`
	// Values are the deopt values, or the operands of a record of the other form.
	Values   []stackmap.Location `json:"values,omitempty"`
	LiveOuts []stackmap.Location `json:"live_outs,omitempty"`
}

// A Root is a pointer that the collector must update.
type Root struct {
	Base stackmap.Location `json:"base"`
	// Derived is missing if the root is the base itself.
	Derived *stackmap.Location `json:"derived,omitempty"`
}

// A Run is slots that hold bases. They are there Count times, Stride bytes apart.
type Run struct {
	Slots  []stackmap.Location `json:"slots"`
	Count  int64               `json:"count"`
	Stride int64               `json:"stride"`
}

// New describes the maps of some files. It fails on a damaged frame record, with a *diag.Diagnostic.
func New(files []*object.File) (*Listing, error) {
	l := &Listing{Maps: []Map{}}
	for _, file := range files {
		l.Summary.CodeBytes += file.CodeSize
		for _, m := range file.Maps {
			described := Map{Format: m.Format.String(), Member: file.Member, Bytes: m.Size, Functions: []Function{}}
			l.Summary.MapBytes += m.Size
			l.Summary.LLVMBytes += stackmap.LLVMHeaderSize
			for _, f := range m.Functions {
				function, err := l.Summary.addFunction(f, file.IsLinked)
				if err != nil {
					return nil, err
				}
				described.Functions = append(described.Functions, function)
			}
			l.Maps = append(l.Maps, described)
		}
	}
	return l, nil
}

func (s *Summary) addFunction(f stackmap.Function, isLinked bool) (Function, error) {
	function := Function{Name: unquoted(f.Start.Expression), Safepoints: []Safepoint{}}
	if isLinked {
		function.Address = f.Start.Value
	}
	if f.FrameSize != stackmap.DynamicFrame {
		function.FrameSize = &f.FrameSize
	}
	s.Functions++
	s.LLVMBytes += stackmap.LLVMFunctionSize
	for _, record := range f.Records {
		resolved, err := record.Resolved()
		if err != nil {
			return Function{}, err
		}
		safepoint := newSafepoint(resolved)
		safepoint.Label = strings.TrimSuffix(record.Offset.Expression, "-"+f.Start.Expression)
		if record.IsFrame() {
			safepoint.Form = "frame"
		}
		s.Safepoints++
		s.Roots += len(safepoint.Roots)
		for _, run := range resolved.Runs {
			s.Roots += run.Len()
		}
		s.LLVMBytes += resolved.LLVMSize()
		function.Safepoints = append(function.Safepoints, safepoint)
	}
	return function, nil
}

// unquoted returns the name that a symbol in assembly stands for.
func unquoted(symbol string) string {
	if strings.HasPrefix(symbol, "($") || strings.HasPrefix(symbol, `("$`) {
		symbol = strings.Trim(symbol, "()")
	}
	name, err := strconv.Unquote(symbol)
	if err == nil && symbol[0] == '"' {
		return name
	}
	return symbol
}

func newSafepoint(record stackmap.Record) Safepoint {
	s := Safepoint{Form: "other", ID: record.ID, Roots: []Root{}}
	if record.Offset.Expression == "" {
		s.Offset = &record.Offset.Value
	}
	for _, live := range record.LiveOuts {
		s.LiveOuts = append(s.LiveOuts, stackmap.Location{Kind: stackmap.Register, Size: uint16(live.Size), Register: live.Register})
	}
	statepoint, ok := record.Statepoint()
	if !ok {
		s.Values = record.Locations
		return s
	}
	s.Form, s.Values, s.Allocas = "statepoint", statepoint.Deopt, statepoint.Allocas
	for _, pair := range statepoint.Pairs {
		root := Root{Base: pair.Base}
		if pair.Derived != pair.Base {
			root.Derived = &pair.Derived
		}
		s.Roots = append(s.Roots, root)
	}
	for _, run := range record.Runs {
		s.Runs = append(s.Runs, Run{run.Pattern(), run.Count, run.Stride})
	}
	return s
}

// WriteJSON writes the listing as one JSON object.
func (l *Listing) WriteJSON(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", " ")
	return encoder.Encode(l)
}
