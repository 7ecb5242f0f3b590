package frame_test

import (
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rs4gc/rs4gc"
)

var (
	marker  = regexp.MustCompile(`(start|end) (%\w+)`)
	regions = regexp.MustCompile(`ptr %([\w.]+), i32 \d`)
)

// rewriteBody gives frame roots to a function in which "start %a" and "end %a" stand for lifetime markers.
func rewriteBody(t *testing.T, body string) (string, error) {
	t.Helper()
	source := `declare void @lend(ptr)
declare void @collect()
declare i32 @setjmp(ptr) returns_twice "gc-leaf-function"
declare i32 @personality(...)
define void @f(i1 %c) gc "statepoint-example" personality ptr @personality {
` + marker.ReplaceAllString(body, "call void @llvm.lifetime.$1.p0(ptr $2)") + "\nret void\n}"
	result, err := rs4gc.Rewrite(t.Context(), []byte(strings.ReplaceAll(source, "PTR", "ptr addrspace(1)")), rs4gc.Options{Roots: rs4gc.FrameRoots})
	if err != nil {
		return "", err
	}
	return string(result.Text), nil
}

// reported returns the objects in the record of each statepoint.
func reported(t *testing.T, body string) (text string, all [][]string) {
	t.Helper()
	text, err := rewriteBody(t, body)
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(text) {
		if !strings.Contains(line, "%statepoint_token") {
			continue
		}
		var names []string
		_, record, _ := strings.Cut(line, `"deopt"`)
		for _, match := range regions.FindAllStringSubmatch(record, -1) {
			names = append(names, match[1])
		}
		all = append(all, names)
	}
	return text, all
}

func TestAnObjectIsReportedOnlyWhileItLives(t *testing.T) {
	const a, lend, collect = "%a = alloca PTR\n", "call void @lend(ptr %a)\n", "call void @collect()\n"
	for name, c := range map[string]struct {
		body, want string
		isScoped   bool
	}{
		"in turn": {a + "%b = alloca PTR\n" + collect + "start %a\n" + lend + "start %b\n" + lend + "end %a\ncall void @lend(ptr %b)\nend %b\n" + collect,
			"[[] [a] [a b] [b] []]", true},
		"in a loop": {a + "br label %loop\nloop:\n" + collect + "start %a\n" + lend + "end %a\nbr i1 %c, label %loop, label %done\ndone:", "[[] [a]]", true},
		"on both edges": {a + "start %a\ninvoke void @lend(ptr %a) to label %done unwind label %pad\npad:\nlandingpad token cleanup\n" + collect + "end %a\n" + collect + "ret void\ndone:\n" + collect,
			"[[a] [a] [] [a]]", true},
		"ended after a join":  {a + "br i1 %c, label %some, label %join\nsome:\nstart %a\n" + lend + "br label %join\njoin:\nend %a\n" + collect, "[[a] []]", true},
		"perhaps not started": {a + collect + "br i1 %c, label %some, label %join\nsome:\nstart %a\n" + lend + "br label %join\njoin:\nbr label %next\nnext:\n" + collect + "end %a", "[[a] [a] [a]]", false},
		"perhaps ended":       {a + "start %a\n" + lend + "br i1 %c, label %some, label %join\nsome:\nend %a\nbr label %join\njoin:\n" + collect, "[[a] [a]]", false},
		"never started":       {a + lend + "end %a\n" + collect, "[[a] [a]]", false},
		"returned to":         {a + "call i32 @setjmp(ptr null)\n" + collect + "start %a\n" + lend + "end %a", "[[a] [a]]", false},
	} {
		text, got := reported(t, c.body)
		if isScoped := strings.Contains(text, "call void @llvm.lifetime"); sorted(got) != c.want || isScoped != c.isScoped {
			t.Errorf("%s: got %v, want %s, in\n%s", name, got, c.want, text)
		}
		cleared := regexp.MustCompile(`lifetime.start.p0\(ptr %a\)\n.*asm.*%a\).*\n *store ptr addrspace\(1\) null, ptr %a,`)
		if cleared.MatchString(text) != c.isScoped {
			t.Errorf("%s: it should be cleared after its start just if it is scoped:\n%s", name, text)
		}
	}
}

func sorted(all [][]string) string {
	for _, names := range all {
		slices.Sort(names)
	}
	return fmt.Sprint(all)
}

// objects returns a body that declares and lends objects of the given types, with a scope round each or round the rest.
func objects(count int, typeOf func(int) string, scope string) string {
	var allocas, calls, ends string
	for i := range count {
		allocas += fmt.Sprintf("%%s%d = alloca %s\n", i, typeOf(i))
		start, lend, end := fmt.Sprintf("start %%s%d\n", i), fmt.Sprintf("call void @lend(ptr %%s%d)\n", i), fmt.Sprintf("end %%s%d\n", i)
		switch scope {
		case "apart":
			calls += start + lend + end
		case "nested":
			calls, ends = calls+start+lend, end+ends
		default:
			calls += lend
		}
	}
	return allocas + calls + ends
}

func TestManyObjectsTakeFewRegions(t *testing.T) {
	twoKinds := func(i int) string { return []string{"{ [512 x i8], PTR }", "[70 x PTR]"}[i*i/7%2] }
	for scope, want := range map[string]int{"apart": 1, "nested": 16 + 2, "none": 2} {
		_, all := reported(t, objects(300, twoKinds, scope))
		most := 0
		for _, names := range all {
			most = max(most, len(names))
		}
		if most != want {
			t.Errorf("%s: a record has %d regions, want %d", scope, most, want)
		}
	}
}

func TestARecordThatWouldCrashLLCIsRefused(t *testing.T) {
	unlike := func(i int) string { return fmt.Sprintf("{ [%d x i64], PTR }", 400+i) }
	if _, err := rewriteBody(t, objects(5100, unlike, "none")); err == nil || !strings.Contains(err.Error(), "the limit is 30000") {
		t.Errorf("got %v", err)
	}
}

func TestLargeObjectsCostLittle(t *testing.T) {
	body := objects(25, func(int) string { return "[65536 x PTR]" }, "none")
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text, _ := reported(t, body)
	runtime.ReadMemStats(&after)
	if allocated := (after.TotalAlloc - before.TotalAlloc) >> 20; allocated > 150 {
		t.Errorf("the rewrite allocates %d MB", allocated)
	}
	if want := "ptr %gc.objects, i32 0, i32 1638400, i32 8, i32 264, i64 1)"; strings.Count(text, want) != 25 {
		t.Errorf("each call should have the one region %q:\n%.3000s", want, text)
	}
}

func TestNoAllocaFollowsTheClearingOfAnObject(t *testing.T) {
	text, _ := reported(t, objects(3, func(int) string { return "[100 x PTR]" }, "none"))
	if first := strings.Index(text, "call void @llvm.memset"); first < 0 || strings.Contains(text[first:], "= alloca") {
		t.Errorf("if llc made a loop of a memset, an alloca would be dynamic:\n%s", text)
	}
}
