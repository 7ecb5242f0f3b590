// Package backend keeps llc from describing a frame wrongly.
//
// A stack map gives each root as a register and a fixed offset, and a walk recovers that register by
// unwinding. llc writes such a location even where there is none: the distance may depend on the length
// of SVE vectors, or the stack pointer may not be where llc assumes. Each such case is either steered
// round, by an attribute or an instruction that changes the frame's layout, or refused:
//
//	The function                               llc                                   Remedy
//	may keep scalable vectors, on AArch64      drops the scalable part of an offset  a realigned frame
//	is minsize                                 outlines the statepoint               optsize and "nooutline"
//	calls under tailcc                         assumes the callee's CFA is its SP    a frame of varying size
//	calls a convention that clobbers FP or BP  pushes them, unknown to the map       refused
//	has its allocas moved by a sanitizer       gives no fixed place for a region     refused
//
// arguments.go has the rules for roots among the incoming arguments, and constants.go one for unwind edges.
// A function that meets no case is left as it is. The tests run each case through llc.
package backend

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/ir/facts"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A Site is a safepoint, which is still a plain call.
type Site struct {
	Call ir.Value
	// Listed are the pointers that it relocates, and HasRegions says that it has a frame record.
	Listed     []ir.Value
	HasRegions bool
}

// hasLocations reports whether the stack map says where anything is at the site.
func (s Site) hasLocations(f *ir.Func) bool {
	deopt, _ := f.Bundle(s.Call, "deopt")
	return s.HasRegions || len(s.Listed)+len(deopt) > 0
}

// Mend applies the remedies that f needs, and returns a message for each case that has none.
func Mend(f *ir.Func, sites []Site) (messages []*diag.Diagnostic) {
	arch := archOf(f)
	preventOutlining(f, arch, sites)
	mendTailCallees(f, sites)
	hideConstants(f, sites)
	for _, message := range [...]*diag.Diagnostic{mendScalableFrame(f, arch, sites), checkConventions(f, arch, sites), checkSanitizers(f, sites)} {
		if message != nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// preventOutlining keeps the outliner from moving a statepoint to a function that has another frame.
// It runs on minsize functions, and on all if llc is asked. No module shows the latter, so a function with
// relocates alone then stays as LLVM would write it, and rs4gc stackmap refuses its map.
func preventOutlining(f *ir.Func, arch facts.Arch, sites []Site) {
	switch {
	case arch == facts.X86_64: // whose outliner leaves calls alone
	case f.Global.FnAttrs.Has(ir.MinSize): // llc 15 and 16 do not know "nooutline"
		f.AttrEdit.Dropped |= ir.MinSize
		addAttr(f, "optsize")
		addAttr(f, `"nooutline"`)
	case arch != facts.NoArch && slices.ContainsFunc(sites, func(site Site) bool { return site.HasRegions }):
		addAttr(f, `"nooutline"`)
	}
}

type moduleArch struct {
	module *ir.Module
	arch   facts.Arch
}

// archOf returns NoArch for a module with no triple, which may be compiled for any target.
func archOf(f *ir.Func) facts.Arch {
	cached := ir.Scratch[moduleArch](f)
	if cached.module != f.Module {
		*cached = moduleArch{f.Module, facts.ParseTarget(f.Module.Triple).Arch()}
	}
	return cached.arch
}

// attr finds an attribute of f as it will be printed.
func attr(f *ir.Func, key string) (ir.Attr, bool) {
	if added, isAdded := f.AttrEdit.Added.Find(key); isAdded {
		return added, true
	}
	return f.Global.FnAttrs.Find(key)
}

func hasAttr(f *ir.Func, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, found := attr(f, key)
		return found
	})
}

// attrValue returns "" if f lacks the attribute.
func attrValue(f *ir.Func, key string) string {
	if found, isFound := attr(f, key); isFound {
		return found.Value()
	}
	return ""
}

func addAttr(f *ir.Func, added ir.Attr) {
	f.AttrEdit.Added = f.Module.Attrs.Union(f.AttrEdit.Added, f.Module.Attrs.Of(added))
}

// asksForFramePointer reports whether the attributes give a function that makes calls a frame pointer.
func asksForFramePointer(f *ir.Func) bool {
	kind := attrValue(f, `"frame-pointer"`)
	return kind != "" && kind != "none" && kind != "reserved"
}

func keepFramePointer(f *ir.Func) {
	if !asksForFramePointer(f) {
		addAttr(f, `"frame-pointer"="non-leaf"`)
	}
}

// sanitizers are those that move allocas out of the frame, or tag their addresses. The constructor is
// in a module that has been instrumented already, whose new allocas stay where they are.
var sanitizers = [...]struct{ attr, constructor string }{
	{"sanitize_address", "@asan.module_ctor"}, {"sanitize_hwaddress", "@hwasan.module_ctor"}, {"sanitize_memtag", ""}, {"safestack", ""},
}

func checkSanitizers(f *ir.Func, sites []Site) *diag.Diagnostic {
	first := slices.IndexFunc(sites, func(site Site) bool { return site.HasRegions })
	if first < 0 {
		return nil
	}
	for _, sanitizer := range sanitizers {
		if hasAttr(f, sanitizer.attr) && (sanitizer.constructor == "" || f.Module.Global(sanitizer.constructor) == nil) {
			return f.Warningf(diag.MiscompiledCall, sites[first].Call, "%s has roots in allocas, which %s takes out of the stack map's reach; drop that attribute from %s, or use --roots=relocate",
				f.DescribeCall(sites[first].Call), sanitizer.attr, f.Global.Ref)
		}
	}
	return nil
}
