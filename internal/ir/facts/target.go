// Package facts answers questions whose answers LLVM keeps in tables: which
// calls go to the C library on a target, and which attributes an intrinsic has.
// The tables are sorted static data, searched by bisection, so they cost nothing
// at start-up.
package facts

//go:generate go run ./gen

import (
	"slices"
	"strconv"
	"strings"
)

// Arch is a processor family.
type Arch uint8

// The processor families that the rewriter tells apart.
const (
	NoArch Arch = iota // an empty or unknown triple
	X86_64
	X86
	AArch64
	Wasm
	OtherArch
)

// Target is what a target triple says about a machine and its C library.
type Target struct {
	arch    Arch
	windows bool
	library uint64 // one bit of libraryFunction.libraries; 0 if the library is unknown
}

// Arch returns the target's processor family.
func (t Target) Arch() Arch { return t.arch }

// IsWindows reports whether the target's system is Windows, with any environment.
func (t Target) IsWindows() bool { return t.windows }

// ParseTarget reads a triple, which may be empty. Like opt it goes by position:
// in "x86_64-linux-gnu" the vendor is linux and the system is unknown.
func ParseTarget(triple string) Target {
	var parts [4]string
	copy(parts[:], strings.SplitN(triple, "-", len(parts)))
	arch, processor := classifyProcessor(parts[0])
	system := classifySystem(parts[2], parts[3])
	t := Target{arch: arch, windows: hasAnyPrefix(parts[2], "windows", "win32")}
	i, found := slices.BinarySearchFunc(platforms[:], processor+"-"+system, func(p platform, name string) int {
		return strings.Compare(p.name, name)
	})
	if found {
		t.library = 1 << platforms[i].library
	}
	return t
}

// platform ties a probed "processor-system" to its set of library functions.
type platform struct {
	name    string
	library uint8
}

// classifyProcessor also returns the spelling under which the processor was
// probed, or "" if it was not.
func classifyProcessor(name string) (arch Arch, probed string) {
	switch name {
	case "", "unknown":
		return NoArch, "unknown"
	case "x86_64", "x86_64h", "amd64":
		return X86_64, "x86_64"
	case "i386", "i486", "i586", "i686", "i786", "i886", "i986":
		return X86, "i386"
	case "aarch64", "arm64", "arm64e":
		return AArch64, "aarch64"
	case "aarch64_be", "aarch64_32", "arm64_32", "arm64ec":
		return AArch64, ""
	case "wasm32", "wasm64":
		return Wasm, name
	case "riscv32", "riscv64", "powerpc64", "powerpc64le", "s390x", "loongarch64":
		return OtherArch, name
	case "ppc64", "ppc64le":
		return OtherArch, "powerpc" + name[len("ppc"):]
	}
	if name == "arm" || hasAnyPrefix(name, "armv", "thumbv") {
		return OtherArch, "thumbv7"
	}
	if hasAnyPrefix(name, "amdgcn", "arc", "arm", "avr", "bpf", "csky", "dxil", "hexagon", "lanai",
		"loongarch", "m68k", "mips", "msp430", "nvptx", "powerpc", "ppc", "r600", "riscv", "sparc",
		"spir", "systemz", "thumb", "xcore", "xtensa") || name == "ve" {
		return OtherArch, ""
	}
	return NoArch, ""
}

// classifySystem returns the spelling under which a system with the same
// library was probed, or "" if none was.
func classifySystem(system, environment string) string {
	name, major, minor := splitVersion(system)
	switch name {
	case "", "unknown", "none", "elf", "eabi", "eabihf", "gnu", "gnueabi", "gnueabihf", "musl", "mingw":
		return "unknown"
	case "linux":
		for _, libc := range [...]string{"gnu", "musl", "android"} {
			if strings.HasPrefix(environment, libc) {
				return "linux-" + libc
			}
		}
		return "linux"
	case "darwin": // Darwin 9 is macOS 10.5.
		return "darwin" + strconv.Itoa(macOSLibrary(10, major-4)+4)
	case "macos", "macosx":
		return "macosx10." + strconv.Itoa(macOSLibrary(major, minor))
	case "ios":
		if major >= 7 {
			return "ios7"
		}
	case "windows", "win":
		runtime, version, _ := splitVersion(environment)
		if runtime == "gnu" {
			return "windows-gnu"
		}
		if runtime == "msvc" && version > 0 && version < 19 {
			return "windows-msvc18"
		}
		if runtime == "msvc" || runtime == "" {
			return "windows-msvc"
		}
	case "wasi", "wasip":
		return "wasi"
	case "emscripten", "freebsd", "netbsd", "openbsd":
		return name
	}
	return ""
}

// macOSLibrary returns N for the latest macOS 10.N up to this one that changed the library.
func macOSLibrary(major, minor int) int {
	for _, n := range [...]int{14, 9, 5} {
		if major > 10 || major == 10 && minor >= n {
			return n
		}
	}
	return 4
}

// splitVersion splits "macosx10.9.1" into macosx, 10 and 9. Missing numbers are 0.
func splitVersion(s string) (name string, major, minor int) {
	i := strings.IndexAny(s, "0123456789")
	if i < 0 {
		return s, 0, 0
	}
	first, rest, _ := strings.Cut(s[i:], ".")
	second, _, _ := strings.Cut(rest, ".")
	major, _ = strconv.Atoi(first)
	minor, _ = strconv.Atoi(second)
	return s[:i], major, minor
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(s, p) })
}
