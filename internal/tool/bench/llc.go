package bench

// Sizes from llc. Frames come from its remarks, which every target makes:
// the stack map has no size for a frame that is realigned or has a dynamic alloca.

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/rs4gc/rs4gc/internal/tool/llc"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap"
	"github.com/rs4gc/rs4gc/internal/tool/stackmap/object"
)

// LLC says how to run LLVM's code generator.
type LLC struct {
	Path    string
	Args    []string
	Timeout time.Duration
}

// machineCode has the sizes in one object file.
type machineCode struct {
	total        Sizes
	symbolPrefix string
	symbols      map[string]object.Symbol
	frames       map[string]uint64
	// shares has each function's bytes in the stack map, by its address. The header and the constants are no one's.
	shares map[uint64]uint64
}

func (l *LLC) compile(ctx context.Context, module io.Reader) (*machineCode, error) {
	limited, cancel := context.WithTimeout(ctx, l.Timeout)
	defer cancel()
	output, messages, err := llc.Compile(limited, l.Path, append([]string{"-pass-remarks-analysis=prolog.?epilog"}, l.Args...), module)
	name := filepath.Base(l.Path)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && limited.Err() != nil:
		return nil, fmt.Errorf("%s took longer than %s; see --timeout", name, l.Timeout)
	case err != nil:
		return nil, err
	}
	file, err := object.ReadFile(output)
	if errors.Is(err, object.ErrUnknownFormat) {
		err = fmt.Errorf("%w; name another target with --llc-arg=-mtriple=TRIPLE", err)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot measure the output of %s: %w", name, err)
	}
	code := measureObject(file)
	code.frames, code.total.Frame = readFrames(messages)
	return code, nil
}

func measureObject(file *object.File) *machineCode {
	code := &machineCode{total: Sizes{Code: file.CodeSize}, symbolPrefix: file.SymbolPrefix, symbols: map[string]object.Symbol{}, shares: map[uint64]uint64{}}
	for _, symbol := range file.Symbols {
		code.symbols[symbol.Name] = symbol
	}
	for _, m := range file.Maps {
		code.total.StackMap += uint64(m.Size)
		for _, f := range m.Functions {
			code.shares[f.Start.Value] = stackmap.LLVMFunctionSize
			for _, record := range f.Records {
				code.shares[f.Start.Value] += uint64(record.LLVMSize())
			}
		}
	}
	return code
}

const frameRemark = " stack bytes in function"

// readFrames reads lines like "remark: f.c:1:2: 24 stack bytes in function 'f'". Older versions leave out the name.
func readFrames(messages string) (byName map[string]uint64, total uint64) {
	byName = map[string]uint64{}
	for line := range strings.Lines(messages) {
		before, name, found := strings.Cut(strings.TrimRight(line, "\r\n"), frameRemark)
		size, err := strconv.ParseUint(before[strings.LastIndexByte(before, ' ')+1:], 10, 64)
		if found && err == nil {
			byName[strings.TrimSuffix(strings.TrimPrefix(name, " '"), "'")] = size
			total += size
		}
	}
	return byName, total
}

// sizesOf returns nil for a function that has no symbol or no remark, as when it is private or unnamed.
func (c *machineCode) sizesOf(name string) *Sizes {
	symbolName, isVerbatim := strings.CutPrefix(name, "\x01")
	frame, hasFrame := c.frames[name]
	if isVerbatim && !hasFrame {
		frame, hasFrame = c.frames[symbolName]
	}
	if !isVerbatim {
		symbolName = c.symbolPrefix + name
	}
	symbol, hasSymbol := c.symbols[symbolName]
	stackMap, hasMap := c.shares[symbol.Address]
	if !hasFrame || !hasSymbol || !hasMap && c.total.StackMap > 0 {
		return nil
	}
	return &Sizes{Frame: frame, StackMap: stackMap, Code: symbol.Size}
}
