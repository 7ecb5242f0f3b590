package cmdline

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Reporter prints messages, for people or as one JSON object on each line.
type Reporter struct {
	Out            io.Writer
	isJSON, silent bool
}

// The flags that -Wno-NAME, -Werror=NAME and -Wno-error=NAME stand for.
const (
	ignoreFlag = "ignore-warning"
	fatalFlag  = "fatal-warning"
	waiveFlag  = "waive-error"
)

// respellWarning turns Clang's spellings, which have a name inside the flag, into flags with a value.
func respellWarning(arg string) string {
	flag, value, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
	_, notBool := strconv.ParseBool(value)
	switch isNamed := hasValue && notBool != nil; {
	case flag == "Werror" && isNamed:
		return "--" + fatalFlag + "=" + value
	case flag == "Wno-error" && isNamed:
		return "--" + waiveFlag + "=" + value
	case flag != "Wno-error" && strings.HasPrefix(flag, "Wno-"):
		return "--" + ignoreFlag + "=" + strings.TrimPrefix(strings.TrimLeft(arg, "-"), "Wno-")
	}
	return arg
}

// Flags returns the flags that fill r and the options for diagnostics.
func (r *Reporter) Flags(options *pipeline.Options) []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{
			Name: "no-warn", Usage: "print no warnings; errors stay errors", Destination: &options.Diagnostics.Quiet,
			Action: func(_ context.Context, _ *cli.Command, isOn bool) error {
				r.silent = isOn
				return nil
			},
		},
		&cli.BoolFlag{Name: "Werror", Usage: "treat warnings as errors", Destination: &options.WarningsAreFatal},
		&cli.BoolFlag{
			Name: "Wno-error", Usage: "only warn of a program that may run wrong, and write it", Destination: &options.ErrorsAreWaived,
			// As in Clang, it undoes an earlier -Werror. Unlike actions, validators run in the order of the arguments.
			Validator: func(isOn bool) error {
				options.WarningsAreFatal = options.WarningsAreFatal && !isOn
				return nil
			},
		},
		&cli.StringSliceFlag{Name: waiveFlag, Usage: "make the error `NAME` a warning, as -Wno-error=NAME does", Destination: &options.WaivedErrors},
		&cli.StringSliceFlag{Name: ignoreFlag, Usage: "drop the diagnostic `NAME`, as -Wno-NAME does", Destination: &options.IgnoredWarnings},
		&cli.StringSliceFlag{Name: fatalFlag, Usage: "fail on the warning `NAME`, as -Werror=NAME does", Destination: &options.FatalWarnings},
		&cli.IntFlag{
			Name: "max-diagnostics", Value: diag.DefaultLimit, Usage: "show `N` errors and N warnings; 0 shows all", Validator: NotNegative,
			Action: func(_ context.Context, _ *cli.Command, most int) error {
				options.Diagnostics.Limit = cmp.Or(most, -1)
				return nil
			},
		},
		&cli.StringFlag{
			Name: "diagnostics", Value: "text", Usage: "print messages as `FORMAT`: text or json",
			Action: func(_ context.Context, _ *cli.Command, format string) error {
				if format != "text" && format != "json" {
					return UsageErrorf("--diagnostics is text or json, not %q", format)
				}
				r.isJSON = format == "json"
				return nil
			},
		},
	}
}

// A message is one line of --diagnostics=json.
type message struct {
	File     string    `json:"file,omitempty"`
	Line     int       `json:"line,omitempty"`
	Column   int       `json:"column,omitempty"`
	Severity string    `json:"severity"`
	Name     string    `json:"name,omitempty"`
	Message  string    `json:"message"`
	Source   origin    `json:"source,omitzero"`
	Notes    []message `json:"notes,omitempty"`

	excerpt string
}

type origin struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

func (r Reporter) print(m message) {
	if r.isJSON {
		encoder := json.NewEncoder(r.Out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(m) // there is nowhere left to report a failure
		return
	}
	place, tag := diag.Printable(cmp.Or(m.File, "rs4gc")), ""
	if m.Line > 0 {
		place = fmt.Sprintf("%s:%d:%d", place, m.Line, m.Column)
	}
	if m.Name != "" {
		tag = " [-W" + m.Name + "]"
	}
	if name, err := diag.ParseName(m.Name); err == nil && !name.IsErrorByDefault() && m.Severity == diag.Error.String() {
		tag += " [--Werror]"
	}
	fmt.Fprintf(r.Out, "%s: %s: %s%s\n%s", place, m.Severity, diag.Printable(m.Message), tag, m.excerpt)
	if m.Source.Line > 0 {
		fmt.Fprintf(r.Out, "%s: note: compiled from here\n", diag.Origin(m.Source))
	}
	for _, note := range m.Notes {
		r.print(note)
	}
}

// relay prints text that is no diagnostic of ours, such as a dump or what another program said.
func (r Reporter) relay(said string) {
	if !r.isJSON {
		fmt.Fprint(r.Out, said)
	} else if said != "" {
		r.print(message{Severity: noteSeverity, Message: said})
	}
}

// A relayWriter relays each write whole.
type relayWriter struct{ Reporter }

func (w relayWriter) Write(text []byte) (int, error) {
	if !w.isJSON {
		return w.Out.Write(text)
	}
	w.relay(string(text))
	return len(text), nil
}

// Reported prints an error that has no place, and returns ErrReported. Bad usage passes through.
func (r Reporter) Reported(err error) error {
	if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage || errors.Is(err, ErrReported) {
		return err
	}
	r.print(message{Severity: diag.Error.String(), Message: err.Error()})
	return ErrReported
}
