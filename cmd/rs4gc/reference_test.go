package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/urfave/cli/v3"
)

const (
	referencePath   = "../../docs/commands.md"
	referenceUpdate = "go test ./cmd/rs4gc -run TestCommandReference -update"
	referenceMarker = "<!-- The rest is generated: " + referenceUpdate + " -->\n"
)

// TestCommandReference holds the manual's flag tables to the commands' definitions.
func TestCommandReference(t *testing.T) {
	page, err := os.ReadFile(referencePath)
	if err != nil {
		t.Fatal(err)
	}
	prose, got, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), referenceMarker)
	if !found {
		t.Fatalf("%s lacks the line %s", referencePath, referenceMarker)
	}
	var want strings.Builder
	for _, cmd := range rootCommand().VisibleCommands() {
		want.WriteString(referenceSection(cmd))
	}
	if *update {
		if err := os.WriteFile(referencePath, []byte(prose+referenceMarker+want.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	} else if diff := gocmp.Diff(want.String(), got); diff != "" {
		t.Errorf("%s is stale; run: %s\n-want +got:\n%s", referencePath, referenceUpdate, diff)
	}
}

func referenceSection(cmd *cli.Command) string {
	synopsis := cmp.Or(cmd.UsageText, "rs4gc "+cmd.Name+" [options] "+cmd.ArgsUsage)
	section := fmt.Sprintf("\n## rs4gc %s\n\n%s.\n\n```text\n%s\n\n%s\n```\n", cmd.Name, markdownSentence(cmd.Usage), synopsis, cmd.Description)
	var rows string
	var shared []string
	for _, flag := range cmd.VisibleFlags() {
		row := referenceRow(flag)
		if cmd.Name != "opt" && slices.ContainsFunc(rootCommand().Command("opt").Flags, func(other cli.Flag) bool { return referenceRow(other) == row }) {
			shared = append(shared, "`"+dashed(flag.Names()[0])+"`")
		} else {
			rows += row
		}
	}
	if rows != "" {
		section += "\n| Flag | Meaning |\n|---|---|\n" + rows
	}
	if shared != nil {
		section += "\nAs in `opt`: " + strings.Join(shared, ", ") + ".\n"
	}
	return section
}

func dashed(name string) string {
	if len(name) == 1 {
		return "-" + name
	}
	return "--" + name
}

func referenceRow(flag cli.Flag) string {
	doc := flag.(cli.DocGenerationFlag)
	placeholder, value := "", doc.GetDefaultText()
	if doc.TakesValue() {
		placeholder, value = " VALUE", cmp.Or(value, doc.GetValue())
		if parts := strings.Split(doc.GetUsage(), "`"); len(parts) > 2 {
			placeholder = " " + parts[1]
		}
	}
	var spellings []string
	for _, name := range flag.Names() {
		spellings = append(spellings, "`"+dashed(name)+strings.ReplaceAll(placeholder, "|", `\|`)+"`")
	}
	meaning := markdownSentence(doc.GetUsage())
	if multi, ok := flag.(cli.DocGenerationMultiValueFlag); ok && multi.IsMultiValueFlag() && !strings.Contains(meaning, "repeated") {
		meaning += "; may be repeated"
	}
	if value != "" {
		meaning += " (default: " + strings.Trim(value, `"`) + ")"
	}
	return fmt.Sprintf("| %s | %s |\n", strings.Join(spellings, ", "), meaning)
}

func markdownSentence(usage string) string {
	usage = strings.NewReplacer("|", `\|`, "<", `\<`, "*", `\*`).Replace(usage)
	return strings.ToUpper(usage[:1]) + usage[1:]
}
