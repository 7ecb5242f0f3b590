package contract

import (
	"cmp"
	"slices"

	"github.com/rs4gc/rs4gc/internal/analysis/escape"
	"github.com/rs4gc/rs4gc/internal/analysis/provenance"
	"github.com/rs4gc/rs4gc/internal/analysis/slots"
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// This file judges the slots that stay in memory, and describes them for Conclude.

// judgeSlots wants each slot with pointers to be reported, or else to be out of the way of every collection.
func (in *Inspection) judgeSlots(memory *slots.Memory, reported map[*slots.Slot]bool) {
	f := in.f
	if len(in.found.Collections())+len(in.found.BaseQueries) == 0 {
		return
	}
	var feedsBase map[*slots.Slot]bool
	for _, s := range memory.WithPointers() {
		if reported[s] || f.IsGCPointer(s.Memory) { // such an object is itself in the stack map, for the collector to scan
			continue
		}
		if exposure := memory.ExposureOf(s); exposure.IsExposed() {
			in.reportExposed(s, exposure, memory.ObstacleOf(s))
			continue
		}
		writer := memory.InteriorWriter(s)
		if writer != 0 && feedsBase == nil {
			feedsBase = memory.FeedingBases(slices.DeleteFunc(slices.Clone(memory.WithPointers()), func(s *slots.Slot) bool { return !reported[s] }))
		}
		if writer != 0 && feedsBase[s] {
			in.report(diag.InteriorInSlot, writer, "an interior pointer may be written here, and loses its base in %s, which cannot be promoted; store its base and an offset, or state --interior-pointers if that holds",
				s.Describe(f.Func))
		}
	}
}

var adviceFor = [...]string{
	slots.NoObstacle:     "use --roots=frame, or keep the data in the heap",
	slots.UnlistedAtCall: "list the slot in the gc-live bundle of each explicit statepoint, or write plain calls; across a patchpoint or a switch of coroutines, keep the data in the heap",
	slots.VariableSize:   "a stack map cannot list a slot whose size or number varies, so allocate it once with a constant size",
	slots.UnknownLayout:  "its layout is not known, so give it a type in which each aligned word is always a GC pointer or never one",
	slots.HoldsInterior:  "it may hold an interior pointer, so store the base and an offset, or state --interior-pointers if that holds",
	slots.HoldsConstant:  "it may hold a constant that is no object, so use null, or state --pointer-tag if the collector has small integers",
	slots.ForeignMemory:  "keep the data in the heap",
}

func (in *Inspection) reportExposed(s *slots.Slot, exposure slots.Exposure, obstacle slots.Obstacle) {
	f := in.f
	d := in.report(diag.StaleSlot, s.Memory, "%s %s, so the collector will not update it; %s", s.Describe(f.Func), in.describeExposure(s, exposure), adviceFor[obstacle])
	if escape := cmp.Or(exposure.Capture, s.PassedTo); escape != 0 && escape != s.Memory {
		d.Notef(f.Pos(escape), "it escapes here")
	}
}

func (in *Inspection) describeExposure(s *slots.Slot, exposure slots.Exposure) string {
	const holds = "holds a GC pointer across a safepoint, and "
	switch f, capture := in.f, exposure.Capture; {
	case exposure.OnResumption:
		return "is read after a returns_twice call, and a collection may come before the second return"
	case f.Op(capture).IsCall():
		return holds + "escapes through " + f.DescribeCall(capture)
	case capture != 0 && capture != s.Memory:
		return holds + "escapes through a " + f.Op(capture).String() + " of its address"
	case s.PassedTo != 0:
		return holds + "escapes through " + f.DescribeCall(s.PassedTo)
	case s.IsPinned:
		return holds + "cannot be promoted, as only plain loads, stores and copies at constant offsets can"
	case len(in.found.Sites) == 0:
		return "holds a GC pointer across an explicit statepoint, a patchpoint or a switch of coroutines"
	}
	return holds + "is too large to promote"
}

// An object is what the owner of an escape.Object knows of it.
type object struct {
	name    string
	passing slots.Passing
	slots.Layout
	// isSettled says that its layout is not to be judged: a fault is reported already, or it is bytes that a frame record describes.
	isSettled bool
}

func (in *Inspection) describeObjects(memory *slots.Memory, reported map[*slots.Slot]bool) {
	f, summary := in.f, in.Function.Summary
	if len(summary.Objects) == 0 {
		return
	}
	memory.WithPointers()
	slotAt, slotOf := map[ir.Value]*slots.Slot{}, map[escape.Node]*slots.Slot{}
	for _, s := range memory.Slots {
		slotAt[s.Memory] = s
	}
	in.Function.objects = make([]object, len(summary.Objects))
	for i := range summary.Objects {
		o := &summary.Objects[i]
		s := slotAt[o.Value]
		if s == nil {
			continue
		}
		slotOf[o.Node] = s
		o.IsRoot, o.IsExposed = reported[s], in.epochs != nil && (reported[s] || memory.IsDataExposed(s))
		described := object{name: "this " + string(s.Passing), passing: s.Passing, isSettled: s.IsMixed || o.IsRoot && in.found.HasFrameRecords && (s.Type == nil || !f.Strategy.Holds(s.Type))}
		if f.HasName(s.Memory) {
			described.name = s.Describe(f.Func)
		}
		if !described.isSettled {
			described.Layout = memory.LayoutOf(s)
		}
		switch o.HasPointers = len(s.Cells) > 0; {
		case !o.IsRoot:
		case s.Passing == slots.SRet:
			summary.Demand(o.Node, escape.Reported)
		case s.Type != nil && f.Strategy.Holds(s.Type):
			summary.Report(o.Node, s.Type, provenance.SizeOf(f.Module, s.Type, 1))
		}
		in.Function.objects[i] = described
	}
	hasInteriorInSlot := slices.ContainsFunc(in.Messages, func(d *diag.Diagnostic) bool { return d.Name == diag.InteriorInSlot })
	summary.Sources = slices.DeleteFunc(summary.Sources, func(source escape.Source) bool {
		switch s := slotOf[source.Into]; {
		case s == nil:
			return false
		case source.Origin >= escape.InteriorPointer:
			return hasInteriorInSlot || reported[s] && in.found.HasFrameRecords // the checker has judged those lane by lane
		default: // an address that stays in the function has been followed there, and one in a cell is a GC pointer again
			return !s.Escapes() && s.Passing != slots.SRet || source.Origin == escape.Address && len(s.CellsIn(source.Offset, source.Offset+1)) > 0
		}
	})
}
