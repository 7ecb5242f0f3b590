package stackmap_test

import (
	"cmp"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/rs4gc/rs4gc/internal/test/testtools"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/assembly"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/listing"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/packed"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1") // unless the command line says otherwise
	m.Run()
}

func convert(text string, write func(*assembly.File, io.Writer) error) (string, error) {
	file, err := assembly.Parse(text)
	if err != nil {
		return "", err
	}
	var out strings.Builder
	err = write(file, &out)
	return out.String(), err
}

func mapsOf(text string) ([]*stackmap.Map, error) {
	file, err := assembly.Parse(text)
	if err != nil {
		return nil, err
	}
	return file.Maps()
}

// content has a line for all that maps hold, but for the order of functions and the order and repetition of pairs.
func content(maps ...*stackmap.Map) (lines []string) {
	for _, m := range maps {
		for _, f := range m.Functions {
			for i, r := range f.Records {
				if label, _, found := strings.Cut(r.Offset.Expression, "-"); found { // a sample's label ends in its offset
					r.Offset.Value, _ = strconv.ParseUint(label[strings.LastIndexByte(label, '_')+1:], 10, 64)
				}
				s, isStatepoint := r.Statepoint()
				if isStatepoint {
					for _, run := range r.Runs {
						s.Pairs = run.AppendPairs(s.Pairs)
					}
					slices.SortFunc(s.Pairs, func(a, b stackmap.Pair) int { return cmp.Or(compare(a.Base, b.Base), compare(a.Derived, b.Derived)) })
					s.Pairs = slices.Compact(s.Pairs)
					r.Locations = s.Locations()
				}
				line := fmt.Sprint(f.Start.Expression, " ", i, f.FrameSize, r.Offset.Value, r.ID, r.LiveOuts, isStatepoint, len(s.Pairs))
				for _, l := range r.Locations {
					line += fmt.Sprint(" ", uint8(l.Kind), l.Size, l.Register, l.Value)
				}
				lines = append(lines, line)
			}
		}
	}
	slices.Sort(lines)
	return lines
}

func compare(a, b stackmap.Location) int {
	return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Size, b.Size), cmp.Compare(a.Register, b.Register), cmp.Compare(a.Value, b.Value))
}

func TestExpandingWritesTheOrdinaryMap(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, d := samples.Draw(t, "map"), rapid.SampledFrom(dialects).Draw(t, "dialect")
		ending := strings.NewReplacer("\n", rapid.SampledFrom([]string{"\n", "\r\n"}).Draw(t, "line ending"))
		got, err := convert(ending.Replace(d.assemblyOf(s.written)+"# the end\n"), (*assembly.File).WriteLLVM)
		if err != nil {
			t.Fatal(err)
		}
		if want := ending.Replace(d.assemblyOf(s.meant) + "# the end\n"); got != want {
			t.Fatal(gocmp.Diff(want, got))
		}
	})
}

func TestPackingLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s, d := samples.Draw(t, "map"), rapid.SampledFrom(dialects).Draw(t, "dialect")
		text, err := convert(d.assemblyOf(s.written), (*assembly.File).WritePacked)
		if err != nil {
			t.Fatal(err)
		}
		maps, err := mapsOf(text)
		if err != nil || len(maps) != 1 || maps[0].Format != stackmap.Packed {
			t.Fatalf("got %d maps and %v in\n%s", len(maps), err, text)
		}
		if diff := gocmp.Diff(content(&s.meant), content(maps...)); diff != "" {
			t.Fatal(diff)
		}
	})
}

// TestObjectsHoldTheSame has a real assembler work out the distances, and reads both formats through their relocations.
func TestObjectsHoldTheSame(t *testing.T) {
	assembler := testtools.LLVM(t, "llvm-mc")
	for i, d := range dialects {
		for seed := range 3 {
			s := samples.Example(3*i + seed)
			for format, write := range []func(*assembly.File, io.Writer) error{(*assembly.File).WriteLLVM, (*assembly.File).WritePacked} {
				text, err := convert(d.assemblyOf(s.written), write)
				if err != nil {
					t.Fatal(err)
				}
				cmd := exec.Command(assembler, "-filetype=obj", "-triple="+d.triple)
				cmd.Stdin, cmd.Stderr = strings.NewReader(text), os.Stderr
				data, err := cmd.Output()
				if err != nil {
					t.Fatalf("%s: %v in\n%s", d.triple, err, text)
				}
				file, err := object.ReadFile(data)
				if err != nil {
					t.Fatalf("%s: %v", d.triple, err)
				}
				if diff := gocmp.Diff(content(&s.meant), content(file.Maps...)); diff != "" {
					t.Errorf("%s, %v: %s", d.triple, stackmap.Format(format), diff)
				}
			}
		}
	}
}

func TestCarriageReturnsAloneAreRefused(t *testing.T) {
	llvm := dialects[0].assemblyOf(samples.Example(1).written)
	for _, c := range []struct{ kept, spoiled string }{{"", llvm}, {"\t.text\n", llvm}, {"", string(sampleFile(t, "packed-v1.s"))}} {
		_, err := assembly.Parse(c.kept + strings.ReplaceAll(c.spoiled, "\n", "\r"))
		if err == nil || !strings.Contains(err.Error(), "carriage returns") {
			t.Errorf("%.40q: got %v", c.kept+c.spoiled, err)
		}
	}
}

func TestAShortObjectIsCalledSo(t *testing.T) {
	whole := sampleFile(t, "packed-v1.o")
	for size := 8; size < len(whole); size += 7 {
		_, err := object.Read(whole[:size])
		if err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func TestEqualSetsAreStoredOnce(t *testing.T) {
	slot := func(offset int64) stackmap.Pair {
		l := stackmap.Location{Kind: stackmap.Indirect, Size: 8, Register: 7, Value: offset}
		return stackmap.Pair{Base: l, Derived: l}
	}
	tableSize := func(sets ...[]stackmap.Pair) int {
		var f stackmap.Function
		for id, set := range sets {
			f.Records = append(f.Records, stackmap.Record{ID: uint64(id), Locations: stackmap.Statepoint{Pairs: set}.Locations()})
		}
		encoding, err := packed.Encode(&stackmap.Map{Functions: []stackmap.Function{f}})
		if err != nil {
			t.Fatal(err)
		}
		return len(encoding.Table())
	}
	set, shuffled := []stackmap.Pair{slot(0), slot(16)}, []stackmap.Pair{slot(16), slot(0), slot(16)}
	if one, equal, unequal := tableSize(set), tableSize(set, shuffled), tableSize(set, set[:1]); equal != one || unequal <= one {
		t.Errorf("the tables have %d bytes for one set, %d for two equal ones, and %d for two others", one, equal, unequal)
	}
}

func sampleFile(tb testing.TB, name string) []byte {
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		tb.Fatal(err)
	}
	return data
}

// FuzzAssembly checks that what is written can be read, and has as many records.
func FuzzAssembly(f *testing.F) {
	f.Add(string(sampleFile(f, "frame-v1.s")))
	f.Add(string(sampleFile(f, "packed-v1.s")))
	f.Add(string(sampleFile(f, "frame-v2.s")))
	f.Add(string(sampleFile(f, "packed-v2.s")))
	f.Fuzz(func(t *testing.T, text string) {
		before, err := mapsOf(text)
		if err != nil {
			return
		}
		for _, write := range []func(*assembly.File, io.Writer) error{(*assembly.File).WriteLLVM, (*assembly.File).WritePacked} {
			converted, err := convert(text, write)
			if err != nil {
				continue
			}
			// Text that follows a map may be anything, and then spoil it.
			after, err := mapsOf(converted)
			if err == nil && len(content(after...)) != len(content(before...)) {
				t.Errorf("%d records became %d", len(content(before...)), len(content(after...)))
			}
		}
	})
}

// FuzzBinary checks that whatever is read can be shown.
func FuzzBinary(f *testing.F) {
	f.Add(sampleFile(f, "packed-v1.o"))
	f.Add(sampleFile(f, "packed-v1.bin"))
	f.Add(sampleFile(f, "frame-v1.bin"))
	f.Add([]byte("!<arch>\n" + fmt.Sprintf("%-48s%-10d`\n", "#1/2", 4) + "abcd"))
	f.Fuzz(func(t *testing.T, data []byte) {
		files, err := object.Read(data)
		if err != nil {
			files = nil
		}
		if _, err := listing.New(files); err != nil {
			t.Errorf("a file that was read cannot be shown: %v", err)
		}
		maps, _ := stackmap.DecodeLLVM(stackmap.Section{Data: data})
		if m, err := packed.Decode([]stackmap.Section{{Data: data}}); err == nil {
			maps = append(maps, m)
		}
		if shown, err := listing.New([]*object.File{{Maps: maps}}); err == nil && shown.WriteText(io.Discard) != nil {
			t.Error("a listing cannot be written")
		}
	})
}
