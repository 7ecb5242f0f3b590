package main

// The pass gives every intrinsic declaration its stock attributes, whatever its
// prototype. So each intrinsic is declared with a long list of i32, and the
// attributes are read off opt's output. Those that opt renames or drops on reading
// (llvm.dbg.*) take the attributes of another in the same class of LLVM's table.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// probedParams must reach the last parameter that has attributes, or opt crashes.
const probedParams = 32

// coveredTargets leaves out the other targets, which would quadruple the table.
var coveredTargets = []string{"aarch64", "wasm", "x86"}

type intrinsic struct {
	name       string // without "llvm."
	class      string // equal for intrinsics with equal attributes
	overloaded bool
}

// An intrinsicRun is a row of the table: neighbouring names, and the text of the fields that they share.
type intrinsicRun struct {
	shared string
	names  []string
}

// longestRun bounds the linear part of a lookup.
const longestRun = 12

func writeIntrinsics(out *bytes.Buffer, l llvm) error {
	intrinsics, err := readIntrinsics(l)
	if err != nil {
		return err
	}
	module := bytes.NewBufferString("declare void @g()\ndefine void @f() gc \"statepoint-example\" {\ncall void @g()\nret void\n}\n")
	classes := map[string]string{}
	for _, in := range intrinsics {
		classes[in.name] = in.class
		fmt.Fprintf(module, "declare i32 @llvm.%s(i32%s)\n", in.name, strings.Repeat(", i32", probedParams-1))
	}
	text, err := l.rewrite(module.String())
	if err != nil {
		return err
	}
	groups := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^attributes (#\d+) = \{ (.*) \}$`).FindAllStringSubmatch(text, -1) {
		groups[m[1]] = m[2]
	}
	literals := map[string]string{}
	for _, m := range regexp.MustCompile(`(?m)^declare (?:(.*) )?i32 @llvm\.([\w.]+)\(i32(.*)\) ?(#\d+)?$`).FindAllStringSubmatch(text, -1) {
		literals[classes[m[2]]] = attrsLiteral(groups[m[4]], m[1], strings.Split(m[3], ", i32"))
	}
	var distinct interned
	var runs []intrinsicRun
	for _, in := range intrinsics {
		literal, found := literals[in.class]
		if !found {
			return fmt.Errorf("opt did not print the attributes of llvm.%s", in.name)
		}
		shared := fmt.Sprintf("%d, %t", distinct.number(literal), in.overloaded)
		if last := len(runs) - 1; last < 0 || runs[last].shared != shared || len(runs[last].names) == longestRun {
			runs = append(runs, intrinsicRun{shared: shared})
		}
		runs[len(runs)-1].names = append(runs[len(runs)-1].names, in.name)
	}
	out.WriteString("var intrinsics = [...]intrinsicRun{\n")
	for _, run := range runs {
		prefix, endings := cutCommonPrefix(run.names)
		fmt.Fprintf(out, "{%s, %q, %#v},\n", run.shared, prefix, endings)
	}
	fmt.Fprintf(out, "}\n\nvar intrinsicAttrs = [...]Intrinsic{\n%s,\n}\n", strings.Join(distinct, ",\n"))
	return nil
}

// cutCommonPrefix cuts only after a dot.
func cutCommonPrefix(sorted []string) (prefix string, endings []string) {
	for _, part := range strings.SplitAfter(sorted[0], ".") {
		if !strings.HasSuffix(part, ".") || !strings.HasPrefix(sorted[len(sorted)-1], prefix+part) {
			break
		}
		prefix += part
	}
	for _, name := range sorted {
		endings = append(endings, name[len(prefix):])
	}
	return prefix, endings
}

func attrsLiteral(fn, result string, params []string) string {
	for i := range params {
		params[i] = strings.TrimSpace(params[i])
	}
	for len(params) > 0 && params[len(params)-1] == "" {
		params = params[:len(params)-1]
	}
	literal := fmt.Sprintf("{FnAttrs: %q", fn)
	if result != "" {
		literal += fmt.Sprintf(", ResultAttrs: %q", result)
	}
	if len(params) > 0 {
		literal += fmt.Sprintf(", ParamAttrs: %#v", params)
	}
	return literal + "}"
}

// readIntrinsics lists the target-independent intrinsics and those of
// coveredTargets, sorted by name.
func readIntrinsics(l llvm) ([]intrinsic, error) {
	data, err := os.ReadFile(l.include("llvm/IR/IntrinsicImpl.inc"))
	if err != nil {
		return nil, err
	}
	generic := regexp.MustCompile(`\{"", 0, (\d+)\}`).FindSubmatch(data)
	bitmap := regexp.MustCompile(`OTable\[\] = \{([^}]*)\}`).FindSubmatch(data)
	if generic == nil || bitmap == nil {
		return nil, errors.New("IntrinsicImpl.inc has an unknown layout")
	}
	count, err := strconv.Atoi(string(generic[1]))
	if err != nil {
		return nil, err
	}
	bitmapBytes := strings.Split(string(bitmap[1]), ",")
	var intrinsics []intrinsic
	for i, m := range regexp.MustCompile(`(\d+ << \d+ \| \d+), // llvm\.(\S+)`).FindAllSubmatch(data, -1) {
		if target, _, _ := strings.Cut(string(m[2]), "."); i >= count && !slices.Contains(coveredTargets, target) {
			continue
		}
		id := i + 1
		overloaded := strings.Contains(bitmapBytes[id/8], fmt.Sprintf("(1<<%d)", id%8))
		intrinsics = append(intrinsics, intrinsic{name: string(m[2]), class: string(m[1]), overloaded: overloaded})
	}
	slices.SortFunc(intrinsics, func(a, b intrinsic) int { return strings.Compare(a.name, b.name) })
	return intrinsics, nil
}
