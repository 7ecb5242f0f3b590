package bench

// The formats that are plain text: a table for people, and CSV and JSON for programs.

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// WriteTable writes aligned tables.
func (r *Report) WriteTable(w io.Writer) error {
	var text strings.Builder
	fmt.Fprintln(&text, r.summary())
	r.appendTable(&text, "Totals", r.Totals, r.headline(), Variant.String)
	if sweep := r.sweep(); sweep != nil {
		r.appendTable(&text, "Totals by threshold", r.Totals, sweep, Variant.sweepLabel)
	}
	for _, f := range r.Functions {
		r.appendTable(&text, diag.Printable(f.Ref+" in "+f.File), f.Results, r.telling(f), Variant.String)
	}
	_, err := io.WriteString(w, text.String())
	return err
}

func (r *Report) appendTable(text *strings.Builder, title string, results []Result, variants []int, label func(Variant) string) {
	var columns [][]string
	addColumn := func(heading string, cell func(variant int) string) {
		column := []string{heading}
		for _, i := range variants {
			column = append(column, cell(i))
		}
		columns = append(columns, column)
	}
	addColumn("heuristic", func(i int) string { return label(r.Variants[i]) })
	for _, m := range r.metrics() {
		addColumn(m.heading, func(i int) string { return m.format(m.of(&results[i])) })
		if m.key == costKey {
			addColumn("change", func(i int) string { return FormatChange(m.of(&results[i]), m.of(&results[0])) })
		}
	}
	lines := make([]string, len(variants)+1)
	for c, column := range columns {
		width, layout := 0, "  %*s"
		for _, cell := range column {
			width = max(width, len(cell))
		}
		if c == 0 {
			layout = "%-*s"
		}
		for i, cell := range column {
			lines[i] += fmt.Sprintf(layout, width, cell)
		}
	}
	fmt.Fprintf(text, "\n%s\n%s\n", title, strings.Join(lines, "\n"))
}

// A field is a CSV cell or a JSON member. Its value is empty if it does not apply.
type field struct {
	key, value string
	isText     bool
}

type record []field

func newRecord(v Variant, result *Result) record {
	threshold := ""
	if v.Heuristic == Swept {
		threshold = strconv.Itoa(v.Threshold)
	}
	fields := record{{"heuristic", v.Heuristic, true}, {"threshold", threshold, false}, {"prune", strconv.FormatBool(v.Prune), false}}
	for _, m := range allMetrics() {
		fields = append(fields, field{key: m.key})
		if x := m.of(result); !math.IsNaN(x) {
			fields[len(fields)-1].value = strconv.FormatFloat(x, 'f', -1, 64)
		}
	}
	return fields
}

// MarshalJSON keeps the fields in the order of the CSV's columns. All are plain ASCII.
func (r record) MarshalJSON() ([]byte, error) {
	var members []string
	for _, f := range r {
		switch {
		case f.isText:
			members = append(members, fmt.Sprintf("%q:%q", f.key, f.value))
		case f.value != "":
			members = append(members, fmt.Sprintf("%q:%s", f.key, f.value))
		}
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

func (r *Report) records(results []Result) []record {
	records := make([]record, len(results))
	for i := range results {
		records[i] = newRecord(r.Variants[i], &results[i])
	}
	return records
}

// WriteCSV writes one row for each variant in total, and then for each function.
func (r *Report) WriteCSV(w io.Writer) error {
	heading := []string{"file", "function"}
	for _, f := range newRecord(Variant{}, &Result{}) {
		heading = append(heading, f.key)
	}
	rows := [][]string{heading}
	add := func(file, function string, results []Result) {
		for _, record := range r.records(results) {
			row := []string{inert(file), inert(function)}
			for _, f := range record {
				row = append(row, f.value)
			}
			rows = append(rows, row)
		}
	}
	add("", "", r.Totals)
	for _, f := range r.Functions {
		add(f.File, f.Name, f.Results)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

// inert keeps a spreadsheet from taking a name for a formula, and a terminal from acting on it.
func inert(name string) string {
	name = diag.Printable(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@'") == 0 {
		return "'" + name
	}
	return name
}

// WriteJSON writes one object.
func (r *Report) WriteJSON(w io.Writer) error {
	type function struct {
		File     string   `json:"file"`
		Function string   `json:"function"`
		Results  []record `json:"results"`
	}
	functions := []function{}
	for _, f := range r.Functions {
		functions = append(functions, function{f.File, f.Name, r.records(f.Results)})
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Files     []string   `json:"files"`
		Failed    []string   `json:"failed"`
		Totals    []record   `json:"totals"`
		Functions []function `json:"functions"`
	}{r.Files, append([]string{}, r.Failed...), r.records(r.Totals), functions})
}
