package convert_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/rs4gc/rs4gc"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/test/progen"
	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/convert"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/relocatable"
)

var formats = []stackmap.Format{stackmap.LLVM, stackmap.Packed}

// filter runs a program from standard input to standard output.
func filter(t *testing.T, input []byte, program string, args ...string) []byte {
	t.Helper()
	var complaints bytes.Buffer
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &complaints
	output, err := cmd.Output()
	if err != nil || complaints.Len() > 0 {
		t.Fatalf("%s %s: %v\n%.2000s", program, args, err, &complaints)
	}
	return output
}

func sample(tb testing.TB, name string) []byte {
	tb.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

func rewritten(t *testing.T, module []byte, triple string, roots rs4gc.Roots) []byte {
	t.Helper()
	result, err := rs4gc.Rewrite(t.Context(), module, rs4gc.Options{Triple: triple, Roots: roots, GlobalRoots: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Text
}

func converted(t *testing.T, input []byte, to stackmap.Format) []byte {
	t.Helper()
	var out bytes.Buffer
	if _, err := convert.Write(&out, string(input), to); err != nil {
		t.Fatalf("to %v: %v", to, err)
	}
	return out.Bytes()
}

// records has a line for each record in an object, as the reader of listings sees it.
func records(t *testing.T, data []byte) (lines []string) {
	t.Helper()
	file, err := object.ReadFile(data)
	if err != nil {
		t.Fatal(err)
	}
	for _, m := range file.Maps {
		for _, f := range m.Functions {
			for _, r := range f.Records {
				r.Pos = 0
				lines = append(lines, fmt.Sprint(m.Format, f.Start.Expression, f.FrameSize, r))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// structure has a line for each section of a map, and for each relocation from or to one.
func structure(t *testing.T, data []byte) (lines []string) {
	t.Helper()
	file, err := relocatable.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	isOurs := regexp.MustCompile(`^(\.note\.rs4gc|rs4gc_.*|\.llvm_stackmaps)$`).MatchString
	for i, s := range file.Sections {
		if isOurs(s.Name()) {
			lines = append(lines, fmt.Sprintf("%s %v %v, aligned to %d, %d bytes", s.Name(), s.Type, s.Flags, s.Align, len(s.Data)))
		}
		for _, r := range file.Relocations(relocatable.SectionIndex(i)) {
			symbol := &file.Symbols[r.Symbol]
			target := file.Sections[symbol.Section]
			if symbol.Section == 0 && isOurs(s.Name()) {
				lines = append(lines, fmt.Sprintf("%s+%d type %d to %s %v %d", s.Name(), r.Offset, r.Type, symbol.Name(), symbol.Binding, symbol.Other))
			} else if isOurs(s.Name()) || isOurs(target.Name()) {
				place := int64(symbol.Value) + r.Addend
				lines = append(lines, fmt.Sprintf("%s+%d type %d to %s+%d, in its group: %v", s.Name(), r.Offset, r.Type, target.Name(), place, s.Group == target.Group))
			}
		}
	}
	slices.Sort(lines)
	return lines
}

// A compilation is a way to run llc.
type compilation struct {
	triple string
	roots  rs4gc.Roots
	args   string
}

// compareRoutes converts llc's object, and has an assembler make one of llc's converted assembly.
func (c compilation) compareRoutes(t *testing.T, module []byte, formats ...stackmap.Format) {
	t.Helper()
	llc, module := testtools.LLVM(t, "llc"), rewritten(t, module, c.triple, c.roots)
	args := append(strings.Fields(c.args), "-relocation-model=pic")
	compiled, text := filter(t, module, llc, append(args, "-filetype=obj")...), filter(t, module, llc, args...)
	for _, to := range formats {
		got := converted(t, compiled, to)
		want := filter(t, converted(t, text, to), testtools.LLVM(t, "llvm-mc"), "-filetype=obj", "-triple="+c.triple)
		if diff := cmp.Diff(records(t, want), records(t, got)); diff != "" || len(records(t, got)) == 0 {
			t.Errorf("to %v, the records, -assembly +object:\n%s", to, diff)
		}
		if diff := cmp.Diff(structure(t, want), structure(t, got)); diff != "" {
			t.Errorf("to %v, the sections, -assembly +object:\n%s", to, diff)
		}
		if diff := cmp.Diff(others(t, compiled), others(t, got)); diff != "" {
			t.Errorf("to %v, the rest of the object, -before +after:\n%s", to, diff)
		}
		if again := converted(t, got, to); !bytes.Equal(again, got) {
			t.Errorf("to %v, a second conversion changes the object", to)
		}
	}
}

// others is what LLVM's own reader shows of the relocations, groups and significant addresses that are no map's.
func others(t *testing.T, data []byte) []string {
	t.Helper()
	shown := filter(t, data, testtools.LLVM(t, "llvm-readobj"), "--relocations", "--section-groups", "--addrsig", "-")
	ours := regexp.MustCompile(`(?s)Section \(\d+\) \S*(stackmap|note\.rs4gc)[^}]*}|Group \{[^}]*Signature: rs4gc[^}]*}`)
	shown = regexp.MustCompile(`(?m)^ *(Name|Info): .*$|\(\d+\)$`).ReplaceAll(ours.ReplaceAll(shown, nil), nil)
	return slices.DeleteFunc(strings.Split(string(shown), "\n"), regexp.MustCompile(`^[\s}]*$|\.rel.\.|stackmap|rs4gc_reads|no group sections`).MatchString)
}

const x86, arm = "x86_64-unknown-linux-gnu", "aarch64-unknown-linux-gnu"

func TestObjectsConvertAsTheirAssemblyDoes(t *testing.T) {
	for _, c := range []compilation{
		{x86, rs4gc.FrameRoots, "-addrsig"},
		{x86, rs4gc.RelocateRoots, "-O0"},
		{x86, rs4gc.FrameRoots, "-function-sections -data-sections -addrsig"},
		{x86, rs4gc.FrameRoots, "-function-sections -unique-section-names=false"},
		{x86, rs4gc.FrameRoots, "-crel -function-sections"},
		{arm, rs4gc.FrameRoots, "-addrsig"},
		{arm, rs4gc.RelocateRoots, "-crel -function-sections"},
		{"aarch64_be-unknown-linux-gnu", rs4gc.FrameRoots, "-addrsig"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			t.Parallel()
			c.compareRoutes(t, sample(t, "sections.ll"), formats...)
		})
	}
}

func TestGeneratedObjectsConvertAsTheirAssemblyDoes(t *testing.T) {
	for i, triple := range []string{x86, arm} {
		t.Run(triple, func(t *testing.T) {
			t.Parallel()
			module := progen.Module([]uint64{uint64(2 * i), uint64(2*i + 1)}, progen.Options{Features: progen.All})
			compilation{triple, rs4gc.FrameRoots, ""}.compareRoutes(t, []byte(module), formats...)
		})
	}
}

// RISC-V's linker shortens code, so even the offsets of calls are relocations.
func TestOtherProcessorsExpandButDoNotPack(t *testing.T) {
	const triple = "riscv64-unknown-linux-gnu"
	module := rewritten(t, sample(t, "sections.ll"), triple, rs4gc.FrameRoots)
	llc := testtools.LLVM(t, "llc")
	compiled, text := filter(t, module, llc, "-mattr=+relax", "-filetype=obj"), filter(t, module, llc, "-mattr=+relax")
	want := filter(t, converted(t, text, stackmap.LLVM), testtools.LLVM(t, "llvm-mc"), "-filetype=obj", "-mattr=+relax", "-triple="+triple)
	if diff := cmp.Diff(records(t, want), records(t, converted(t, compiled, stackmap.LLVM))); diff != "" {
		t.Errorf("-assembly +object:\n%s", diff)
	}
	wantRefusal(t, compiled, stackmap.Packed, "EM_RISCV")
}

// oneCall is assembly for a function with one safepoint, and mapOf is that for the map of such functions.
func oneCall(name string) string {
	return fmt.Sprintf("%s:\n\tcall collect\n.L%[1]s:\n\tret\n\t.type %[1]s,@function\n", name)
}

func mapOf(names ...string) string {
	text := fmt.Sprintf("\t.section .llvm_stackmaps,\"a\",@progbits\n__LLVM_StackMaps:\n\t.long 3, %d, 0, %[1]d\n", len(names))
	for _, name := range names {
		text += fmt.Sprintf("\t.quad %s, 8, 1\n", name)
	}
	for _, name := range names {
		text += fmt.Sprintf("\t.quad 7\n\t.long .L%s-%[1]s\n\t.short 0, 3\n", name) + strings.Repeat("\t.short 4, 8, 0, 0, 0, 0\n", 3) + "\t.long 0, 0, 0\n"
	}
	return text
}

func assemble(t *testing.T, triple, text string) []byte {
	t.Helper()
	return filter(t, []byte(text), testtools.LLVM(t, "llvm-mc"), "-filetype=obj", "-triple="+triple)
}

// Packing takes the first object past 65,280 sections, and the second is past that already. Each ends in a group.
func TestExtendedSectionNumbers(t *testing.T) {
	for _, fillers := range []int{int(elf.SHN_LORESERVE) - 10, int(elf.SHN_LORESERVE) + 10} {
		var text strings.Builder
		for i := range fillers {
			fmt.Fprintf(&text, "\t.section .rodata.%d,\"a\"\n", i)
		}
		text.WriteString("\t.section .text.f,\"axG\",@progbits,f,comdat\n\t.weak f\n" + oneCall("f") + mapOf("f"))
		before := assemble(t, x86, text.String())
		after := converted(t, before, stackmap.Packed)
		if got := records(t, after); len(got) != 1 || !strings.HasPrefix(got[0], "packed") || got[0][len("packed"):] != records(t, before)[0][len("llvm"):] {
			t.Errorf("%d sections: got %q from %q", fillers, got, records(t, before))
		}
		linked := link(t, "ld.lld-22", "--gc-sections --entry=f --defsym=collect=0x200000", after)
		if diff := cmp.Diff(records(t, after), records(t, linked)); diff != "" {
			t.Errorf("%d sections, -object +linked:\n%s", fillers, diff)
		}
	}
}

func TestObjectsOf32Bits(t *testing.T) {
	before := assemble(t, "x86_64-linux-gnux32", oneCall("f")+"\t.globl g\n"+oneCall("g")+mapOf("g", "f"))
	want := strings.ReplaceAll(fmt.Sprint(records(t, before)), "llvm", "packed")
	if got := fmt.Sprint(records(t, converted(t, before, stackmap.Packed))); got != want || !strings.Contains(got, "packedg") {
		t.Errorf("got %s, want %s", got, want)
	}
}

func link(t *testing.T, linker, flags string, objects ...[]byte) []byte {
	t.Helper()
	dir := t.TempDir()
	out := filepath.Join(dir, "linked")
	args := append(strings.Fields(flags), "-o", out)
	for i, data := range objects {
		args = append(args, filepath.Join(dir, fmt.Sprint(i, ".o")))
		if err := os.WriteFile(args[len(args)-1], data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	filter(t, nil, testtools.Program(t, linker), args...)
	linked, err := os.ReadFile(out)
	if err != nil {
		t.Fatal(err)
	}
	return linked
}

func TestLinkersKeepOneChunkOfEachGroup(t *testing.T) {
	packed := converted(t, sample(t, "sections.o"), stackmap.Packed)
	isOutside := func(record string) bool {
		return !regexp.MustCompile(`^packed(shared|follower|partner)`).MatchString(record)
	}
	want := slices.DeleteFunc(records(t, packed), isOutside)
	for linker, flags := range map[string]string{"ld.bfd": "", "ld.gold": "--icf=all", "ld.lld-22": "--icf=all", "mold": "--icf=all"} {
		linked := link(t, linker, flags+" -shared -z text --gc-sections --allow-multiple-definition", packed, packed)
		if diff := cmp.Diff(want, slices.DeleteFunc(records(t, linked), isOutside)); diff != "" || len(want) != 3 {
			t.Errorf("%s, -object +linked:\n%s", linker, diff)
		}
	}
}

func TestJoinedObjects(t *testing.T) {
	join := func(t *testing.T, objects ...[]byte) []byte { return link(t, "ld.lld-22", "-r", objects...) }
	frames, plain := sample(t, "sections.o"), assemble(t, x86, oneCall("f")+mapOf("f"))
	for _, to := range formats {
		want := records(t, join(t, converted(t, frames, to), converted(t, plain, to)))
		if diff := cmp.Diff(want, records(t, converted(t, join(t, frames, plain), to))); diff != "" {
			t.Errorf("to %v, -converted first +joined first:\n%s", to, diff)
		}
	}
	weak := assemble(t, x86, "\t.weak f\n"+oneCall("f")+mapOf("f"))
	wantRefusal(t, join(t, weak, weak), stackmap.Packed, "convert each object before you join them")
}

func wantRefusal(t *testing.T, data []byte, to stackmap.Format, reason string) {
	t.Helper()
	_, err := convert.Object(data, to)
	if err == nil || !strings.Contains(err.Error(), reason) || strings.Contains(err.Error(), "damaged") {
		t.Errorf("to %v: got %v, want a refusal with %q", to, err, reason)
	}
}

func TestWhatIsNotSupportedIsNamed(t *testing.T) {
	plain := oneCall("f") + mapOf("f")
	for _, c := range []struct{ triple, text, reason string }{
		{x86, "\tleaq __LLVM_StackMaps(%rip), %rax\n" + plain, "refers to LLVM's stack map"},
		{x86, strings.Replace(plain, ".llvm_stackmaps", "mine", 1), "before you rename the section"},
		{x86, "\t.data\n" + plain, "not among the object's code"},
		{x86, strings.Replace(plain, ".Lf-f", "collect", 1), "relocation of type 10"},
		{x86, plain + "\t.section .llvm_stackmaps,\"a\",@progbits,unique,1\n", "in several sections"},
		{"x86_64-windows-msvc", "\tret\n", "for Mach-O and COFF, convert the assembly"},
		{"mips64-linux-gnu", "\tnop\n", "MIPS"},
	} {
		wantRefusal(t, assemble(t, c.triple, c.text), stackmap.Packed, c.reason)
	}
	wantRefusal(t, converted(t, sample(t, "sections.o"), stackmap.Packed), stackmap.LLVM, "packed already")
	wantRefusal(t, []byte("!<arch>\n"), stackmap.Packed, "an archive")
	linked := sample(t, "sections.o")
	linked[elf.EI_NIDENT] = byte(elf.ET_DYN)
	wantRefusal(t, linked, stackmap.Packed, "linked already")
}

// The word must end up 0, or the runtime library would look for a map in LLVM's format.
func TestAConvertedObjectNeedsNoFrameReader(t *testing.T) {
	word := "\t.section rs4gc_globals,\"aw\"\n\t.quad " + gc.FrameReader + "\n"
	for _, text := range []string{word, oneCall("f") + mapOf("f") + word} {
		for _, to := range formats {
			linked := link(t, "ld.bfd", "--entry=0 --defsym=collect=0x400000", converted(t, assemble(t, x86, text), to))
			file, err := elf.NewFile(bytes.NewReader(linked))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := file.Section("rs4gc_globals").Data(); err != nil || !bytes.Equal(got, make([]byte, 8)) {
				t.Errorf("to %v: the word is %x; %v", to, got, err)
			}
		}
	}
}

func TestOutlinedRootsAreRefused(t *testing.T) {
	const name, constant, slot = "OUTLINED_FUNCTION_0", "\t.short 4, 8, 0, 0, 0, 0\n", "\t.short 3, 8, 7, 0, 0, 0\n"
	withPair := strings.NewReplacer(".short 0, 3\n", ".short 0, 5\n", constant+"\t.long", constant+slot+slot+"\t.long").Replace(mapOf(name))
	for _, to := range formats {
		wantRefusal(t, assemble(t, x86, "\tnop\n"+oneCall(name)+withPair), to, "llc has outlined this statepoint into "+name)
	}
}

func TestAShortObjectIsCalledSo(t *testing.T) {
	whole := sample(t, "sections.o")
	for size := 8; size < len(whole); size += 13 {
		if _, err := convert.Object(whole[:size], stackmap.Packed); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

// FuzzObject checks that converting leaves the input alone, and gives an object that can be read and has not grown much.
// Run it with -fuzzminimizetime=0, since no byte can be cut from an object.
func FuzzObject(f *testing.F) {
	f.Add(sample(f, "sections.o"))
	f.Add(sample(f, "compact.o"))
	f.Fuzz(func(t *testing.T, data []byte) {
		original := slices.Clone(data)
		_, _ = object.Read(data) // which must only not panic
		for _, to := range formats {
			result, err := convert.Object(data, to)
			if !bytes.Equal(data, original) {
				t.Fatalf("to %v: the input was written to", to)
			}
			if err != nil {
				continue
			}
			if _, err := relocatable.Parse(result); err != nil {
				t.Errorf("to %v: the result cannot be read: %v", to, err)
			}
			if to == stackmap.Packed && len(result) > 10*len(data) {
				t.Errorf("%d bytes became %d", len(data), len(result))
			}
		}
	})
}
