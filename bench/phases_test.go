package main

import (
	"context"
	"io"
	"testing"

	"github.com/rs4gc/rs4gc/internal/analysis/liveness"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/gc"
	"github.com/rs4gc/rs4gc/internal/ir/printer"
	"github.com/rs4gc/rs4gc/internal/ir/verify"
	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
	"github.com/rs4gc/rs4gc/internal/test/workload"
)

// These time each phase on each synthetic workload, on one core, for benchstat:
//
//	go test ./bench -run '^$' -bench . -count 10 > new.txt

// A subject is a workload, ready for any phase.
type subject struct {
	*testing.B
	source string
	config pipeline.Config
	input  *pipeline.Input
}

func forEachWorkload(b *testing.B, phase func(*subject)) {
	for _, name := range workload.SyntheticNames() {
		b.Run("workload="+name, func(b *testing.B) {
			source, err := workload.Synthetic(name, 0.25, 1)
			s := &subject{B: b, source: string(source), config: pipeline.DefaultConfig()}
			s.must(err)
			s.config.Jobs = 1
			s.load()
			b.SetBytes(int64(len(s.source)))
			b.ReportAllocs()
			phase(s)
		})
	}
}

func (s *subject) must(err error) {
	if err != nil {
		s.Fatal(err)
	}
}

func (s *subject) load() {
	var err error
	s.input, err = pipeline.Load(s.source, &s.config)
	s.must(err)
}

func (s *subject) readAll() (functions []*ir.Func) {
	bodies := s.input.NewBodyReader()
	for _, g := range s.input.Functions() {
		functions = append(functions, &ir.Func{})
		s.must(bodies.Read(g, functions[len(functions)-1]))
	}
	return functions
}

func (s *subject) rewrite(functions []*ir.Func) []*ir.Func {
	rewriter := rewrite.NewRewriter(pipeline.NewContract(context.Background(), s.input, &s.config, gc.NewLeaves(s.input.Module, nil)), s.config.Rewrite)
	for _, f := range functions {
		_, err := rewriter.Rewrite(f, gc.Default)
		s.must(err)
	}
	return functions
}

func BenchmarkReadTopLevel(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		for s.Loop() {
			s.load()
		}
	})
}

func BenchmarkReadBodies(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		var f ir.Func
		bodies, functions := s.input.NewBodyReader(), s.input.Functions()
		for s.Loop() {
			for _, g := range functions {
				s.must(bodies.Read(g, &f))
			}
		}
	})
}

func BenchmarkLiveness(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		var analysis liveness.Analysis
		functions := s.readAll()
		for s.Loop() {
			for _, f := range functions {
				query := liveness.Query{Tracks: func(v ir.Value) bool { return gc.Default.IsPointer(f.Type(v)) }}
				for v := range f.AllInstrs() {
					if f.Op(v).IsCall() {
						query.Sites = append(query.Sites, v)
					}
				}
				analysis.At(f, query)
			}
		}
	})
}

func BenchmarkRewrite(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		for s.Loop() {
			s.StopTimer()
			functions := s.readAll()
			s.StartTimer()
			s.rewrite(functions)
		}
	})
}

func BenchmarkVerifyOutput(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		var verifier verify.Verifier
		functions := s.rewrite(s.readAll())
		for s.Loop() {
			for _, f := range functions {
				s.must(verifier.Function(f))
			}
		}
	})
}

func BenchmarkPrint(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		var chunk printer.Chunk
		functions := s.rewrite(s.readAll())
		for s.Loop() {
			writer := printer.NewWriter(io.Discard, s.input.Module, printer.Options{})
			text := writer.NewPrinter()
			for _, f := range functions {
				text.Print(f, &chunk)
				s.must(writer.WriteBody(&chunk))
			}
			s.must(writer.Finish())
		}
	})
}

func BenchmarkWholeRun(b *testing.B) {
	forEachWorkload(b, func(s *subject) {
		for s.Loop() {
			s.load()
			_, err := pipeline.Run(s.Context(), s.input, io.Discard, &s.config)
			s.must(err)
		}
	})
}
