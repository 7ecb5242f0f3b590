package offload

// The two forms of output. The JSON's fields are promised for good.

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

const (
	unknownText = "?"
	absentText  = "-"
)

type jsonCall struct {
	Function            string      `json:"function"`
	RuntimeCall         string      `json:"runtime_call"`
	Location            *Location   `json:"location"`
	Entries             []jsonEntry `json:"entries"`
	TripCount           *int64      `json:"trip_count"`
	TripCountExpression string      `json:"trip_count_expression,omitempty"`
	BytesTo             *int64      `json:"bytes_to"`
	BytesFrom           *int64      `json:"bytes_from"`
	Warnings            []string    `json:"warnings"`
}

type jsonEntry struct {
	Name               *string   `json:"name"`
	Location           *Location `json:"location"`
	Base               *string   `json:"base"`
	Size               *int64    `json:"size"`
	SizeExpression     string    `json:"size_expression,omitempty"`
	Offset             *int64    `json:"offset"`
	OffsetExpression   string    `json:"offset_expression,omitempty"`
	Flags              []string  `json:"flags"`
	MemberOf           *int      `json:"member_of"`
	Mapper             *string   `json:"mapper"`
	Dims               []jsonDim `json:"dims,omitempty"`
	CapturedExpression string    `json:"captured_expression,omitempty"`
}

type jsonDim struct {
	Offset           *int64 `json:"offset"`
	OffsetExpression string `json:"offset_expression,omitempty"`
	Count            *int64 `json:"count"`
	CountExpression  string `json:"count_expression,omitempty"`
	Stride           *int64 `json:"stride"`
	StrideExpression string `json:"stride_expression,omitempty"`
}

func orNull[T any](value T, present bool) *T {
	if !present {
		return nil
	}
	return &value
}

func (q Quantity) number() *int64 { return orNull(q.Value, q.IsConstant) }

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	var document struct {
		Calls []jsonCall `json:"calls"`
	}
	document.Calls = []jsonCall{}
	for _, c := range r.Calls {
		recovered := c.Entries != nil
		call := jsonCall{
			Function: c.Function, RuntimeCall: c.RuntimeCall, Location: c.Location,
			TripCount: c.TripCount.number(), TripCountExpression: c.TripCount.Expression,
			BytesTo: orNull(c.total(mapTo).constant, recovered), BytesFrom: orNull(c.total(mapFrom).constant, recovered),
			Warnings: append([]string{}, c.Warnings...),
		}
		if recovered {
			call.Entries = make([]jsonEntry, len(c.Entries))
		}
		for i := range c.Entries {
			call.Entries[i] = c.Entries[i].json()
		}
		document.Calls = append(document.Calls, call)
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", " ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(document)
}

func (e *Entry) json() jsonEntry {
	entry := jsonEntry{
		Name: orNull(e.Name, e.Name != ""), Location: e.Location, Base: orNull(e.Base, e.Base != ""),
		Size: e.Size.number(), SizeExpression: e.Size.Expression, Offset: e.Offset.number(), OffsetExpression: e.Offset.Expression,
		MemberOf: orNull(e.parent()), Mapper: orNull(e.Mapper, e.Mapper != ""), CapturedExpression: e.Captured,
	}
	if e.Type != nil {
		entry.Flags = e.Type.Flags()
	}
	for _, d := range e.Dims {
		entry.Dims = append(entry.Dims, jsonDim{
			d.Offset.number(), d.Offset.Expression, d.Count.number(), d.Count.Expression, d.Stride.number(), d.Stride.Expression,
		})
	}
	return entry
}

// WriteTable writes the report for people to read.
func (r *Report) WriteTable(w io.Writer) error {
	var out bytes.Buffer
	for i, c := range r.Calls {
		if i > 0 {
			out.WriteByte('\n')
		}
		c.writeTable(&out)
	}
	_, err := out.WriteTo(w)
	return err
}

// plain keeps the module's text from acting on a terminal or on the columns.
func plain(text string) string { return strings.ReplaceAll(diag.Printable(text), "\t", " ") }

func (l *Location) String() string {
	if l == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d:%d", l.File, l.Line, l.Column)
}

func (c *Call) writeTable(out *bytes.Buffer) {
	line := func(format string, args ...any) { out.WriteString(plain(fmt.Sprintf(format, args...)) + "\n") }
	if c.Location != nil {
		line("%s in %s at %s", c.RuntimeCall, c.Function, c.Location)
	} else {
		line("%s in %s", c.RuntimeCall, c.Function)
	}
	switch {
	case c.Entries == nil:
		line("  the table could not be recovered")
		return
	case len(c.Entries) == 0:
		line("  no entries")
	default:
		c.writeEntries(out)
	}
	shown := func(q Quantity) string { return cmp.Or(q.String(), unknownText) }
	for i, e := range c.Entries {
		if e.Captured != "" {
			line("  entry %d is the captured expression %s", i, e.Captured)
		}
		for j, d := range e.Dims {
			line("  entry %d, dimension %d: offset %s, count %s, stride %s", i, j, shown(d.Offset), shown(d.Count), shown(d.Stride))
		}
	}
	if c.kind == kernel && c.TripCount != (Quantity{IsConstant: true}) {
		line("  trip count: %s", shown(c.TripCount))
	}
	note := ""
	if slices.ContainsFunc(c.Entries, func(e Entry) bool { return e.Mapper != "" }) {
		note = " (before mappers run)"
	}
	line("  bytes to the device: %s, from it: %s%s", c.total(mapTo), c.total(mapFrom), note)
}

func (t total) String() string {
	if t.constant == 0 && len(t.others) > 0 {
		return strings.Join(t.others, " + ")
	}
	return strings.Join(append([]string{strconv.FormatInt(t.constant, 10)}, t.others...), " + ")
}

// writeEntries writes the rows, without the optional columns that no entry fills.
func (c *Call) writeEntries(out *bytes.Buffer) {
	rows := [][]string{{"#", "name", "base", "offset", "size", "flags", "parent", "mapper", "declared"}}
	for i, e := range c.Entries {
		size, flags, parent := cmp.Or(e.Size.String(), unknownText), unknownText, ""
		if len(e.Dims) > 0 && e.Size.Value == int64(len(e.Dims)) {
			size += " dims"
		}
		if e.Type != nil {
			flags = cmp.Or(strings.Join(e.Type.Flags(), "|"), "none")
		}
		if index, ok := e.parent(); ok {
			parent = strconv.Itoa(index)
		}
		rows = append(rows, []string{
			strconv.Itoa(i), e.Name, cmp.Or(e.Base, unknownText), cmp.Or(e.Offset.String(), absentText), size, flags,
			parent, e.Mapper, e.Location.String(),
		})
	}
	var filled []int
	for column := range rows[0] {
		if slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" }) {
			filled = append(filled, column)
		}
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		var cells []string
		for _, column := range filled {
			cells = append(cells, plain(cmp.Or(row[column], absentText)))
		}
		fmt.Fprintf(table, "  %s\n", strings.Join(cells, "\t"))
	}
	table.Flush()
}
