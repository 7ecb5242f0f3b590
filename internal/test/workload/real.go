package workload

import (
	"bytes"
	"context"
	"fmt"
	"os/exec"
	"strings"
)

const (
	duktapeSource = "#include \"/usr/share/duktape/duktape.c\"\n"

	stbSource = `#define STB_IMAGE_IMPLEMENTATION
#include <stb/stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#include <stb/stb_image_write.h>
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_truetype.h>
`

	jsonSource = `#include <nlohmann/json.hpp>
using J = nlohmann::json;
std::string text(const std::string &s, const J &p) {
  J j = J::parse(s).patch(p);
  j.merge_patch(J::diff(j, p).flatten().unflatten());
  return j.dump(2);
}
J binary(const J &j) {
  return {J::from_cbor(J::to_cbor(j)), J::from_msgpack(J::to_msgpack(j)),
          J::from_ubjson(J::to_ubjson(j)), J::from_bson(J::to_bson(j))};
}
`
)

type library struct{ name, debianPackage, flags, source string }

var libraries = [...]library{
	{"duktape", "duktape-dev", "-xc", duktapeSource},
	{"duktape-g", "duktape-dev", "-xc -g -fdebug-compilation-dir=. -Xclang -fexperimental-assignment-tracking=disabled", duktapeSource},
	{"stb", "libstb-dev", "-xc -DSTBI_NO_THREAD_LOCALS -fno-discard-value-names", stbSource},
	{"json", "nlohmann-json3-dev", "-xc++ -std=c++17 -fno-discard-value-names", jsonSource},
}

// Tools names the programs of LLVM 22 that real workloads need.
type Tools struct{ Clang, Opt string }

// RealNames lists the workloads that Real generates.
func RealNames() []string {
	var names []string
	for _, l := range libraries {
		names = append(names, l.name)
	}
	return names
}

// Real compiles an installed library to managed IR. The module keeps the
// library's control flow and pointer arithmetic, but is not meant to run.
func Real(ctx context.Context, name string, tools Tools) ([]byte, error) {
	for _, l := range libraries {
		if l.name == name {
			return l.compile(ctx, tools)
		}
	}
	return nil, fmt.Errorf("no real workload is named %q", name)
}

func (l library) compile(ctx context.Context, tools Tools) ([]byte, error) {
	ir, err := filter(ctx, tools.Clang, "--target=x86_64-pc-linux-gnu -O2 -w -fno-pic -S -emit-llvm "+l.flags+" - -o -", l.source)
	if err != nil {
		return nil, fmt.Errorf("%s needs clang 22 and the Debian package %s: %w", l.name, l.debianPackage, err)
	}
	text, err := filter(ctx, tools.Opt, "-S -passes=verify", managed(string(ir)))
	if err != nil {
		return nil, fmt.Errorf("verifying %s with opt 22: %w", l.name, err)
	}
	return text, nil
}

func filter(ctx context.Context, program, flags, input string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, strings.Fields(flags)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(input), &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%w\n%s", err, stderr.Bytes())
	}
	return out, nil
}
