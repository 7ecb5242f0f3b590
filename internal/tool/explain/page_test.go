package explain

import (
	"context"
	"encoding/json"
	"html"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/test/workload"
)

// The test's script runs after the page's own. It clicks and types, and notes what is then shown.
const driver = `<script>
const seen = {};
const all = (selector) => [...document.querySelectorAll(selector)];
const texts = (selector) => all(selector).map((e) => e.textContent);
const note = (key, selector) => { seen[key] = texts(selector); };
const click = (selector, text) => all(selector).find((e) => e.textContent === text).click();
const search = (text) => {
  all("#find")[0].value = text;
  all("#find")[0].dispatchEvent(new KeyboardEvent("keydown", { key: "Enter" }));
};
try { STEPS } catch (error) { seen.error = [String(error)]; }
document.body.textContent = "SEEN" + JSON.stringify(seen) + "SEEN";
</script>`

func checkPage(t *testing.T, source, steps string, want map[string][]string) {
	t.Helper()
	t.Parallel()
	chromium, dir := testtools.Program(t, "chromium"), t.TempDir()
	page := written(t, explained(t, source, uniqueIDs(), Options{File: "<i>.ll", ForHTML: true}).WriteHTML)
	path := filepath.Join(dir, "page.html")
	if err := os.WriteFile(path, []byte(page+strings.Replace(driver, "STEPS", steps, 1)), 0o666); err != nil {
		t.Fatal(err)
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
		"--disable-sync", "--user-data-dir=" + filepath.Join(dir, "profile"), "--window-size=1400,1000", "--dump-dom",
	}
	if os.Geteuid() == 0 { // Chromium has no sandbox for root
		args = append(args, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	dom, err := exec.CommandContext(ctx, chromium, append(args, (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String())...).Output()
	parts := strings.Split(string(dom), "SEEN")
	if err != nil || len(parts) != 3 {
		t.Fatalf("the script did not finish: %v", err)
	}
	var got map[string][]string
	if err := json.Unmarshal([]byte(html.UnescapeString(parts[1])), &got); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func TestPageLightsUpAPointer(t *testing.T) {
	checkPage(t, readFile(t, "sum.ll"), `
		note("at first", ".pane .rows .live, .pane .rows .chosen");
		click("#before .name", "%slot");
		note("range", "#before .live .number");
		note("use", "#before .use .number");
		seen.family = [...new Set(texts("#after .chosen"))];
		seen.base = [texts("#after .base")[0]];
		click("#live .name", "%length");
		seen.otherBase = [...new Set(texts("#before .base"))];
		note("chain", "#pointer div:first-child");
		click("#before .name", "%b.data");
		seen.baseOfInput = [...new Set(texts("#before .base"))];
		click("#calls span", "@log");
		note("leaf", "#title");
		search("0x2");
		note("found", "#before .current .number");
	`, map[string][]string{
		"at first":    {},
		"range":       {"14", "15", "16"},
		"use":         {"16"},
		"family":      {"%slot", "%slot.relocated"},
		"base":        {"%data.base"},
		"otherBase":   {"%a"},
		"baseOfInput": {"%b"},
		"chain":       {"chain%length <- %a (base)"},
		"leaf":        {`Leaf: the call of @log gets no statepoint, because it is marked "gc-leaf-function"`},
		"found":       {"24"},
	})
}

func TestPageShowsNamesAsText(t *testing.T) {
	checkPage(t, readFile(t, "awkward.ll"), `
		note("names", "#live .row > :first-child");
		note("markup", "img, i, #calls b, #title b");
		seen.title = [document.title];
		click("#live .name", '%"größe 世界"');
		note("before", "#before .chosen");
		seen.after = [texts("#after .chosen")[0], texts("#after .base")[0]];
		search("18446744073709551615");
		note("found", "#status, #title");
	`, map[string][]string{
		"names":  awkwardNames,
		"markup": {},
		"title":  {"<i>.ll - rs4gc explain"},
		"before": {`%"größe 世界"`, `%"gr\C3\B6\C3\9Fe 世界"`},
		"after":  {`%"gr\C3\B6\C3\9Fe \E4\B8\96\E7\95\8C"`, `%"say \22hi\22"`},
		"found":  {"", `Safepoint: call of @"<b>collect</b>", id 18446744073709551615`},
	})
}

func TestPageDrawsLittleOfALargeFunction(t *testing.T) {
	source, err := workload.Synthetic("blocks", 1, 1)
	if err != nil {
		t.Fatal(err)
	}
	checkPage(t, string(source), `
		search("3900");
		all("#live .name")[0].click();
		seen.facts = [
			texts("#after .current")[0].includes("(i64 3900,"),
			all("#before .current.live").length === 1,
			all(".row").length < 400,
		].map(String);
	`, map[string][]string{"facts": {"true", "true", "true"}})
}
