package offload

// What calls do. A call with nowait or depend sits in the entry function of a
// task, and its creator copies the tables into the task's memory, so the entry
// is run in the state that the creator submits it in.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rs4gc/rs4gc/internal/ir"
)

// A task is one that makes offload calls.
type task struct {
	entry   *function
	shareds *term
	// started is set once it is submitted, and followed once its entry has been run.
	started, followed bool
	// constructed is set if a constructor was given one of its privates.
	constructed bool
}

const (
	taskFlagsArg = 2 // of the calls that allocate a task
	taskEntryArg = 5
	taskArg      = 2 // of those that submit one
	// maxDepth bounds the recursion into tasks that create tasks.
	maxDepth = 4
)

// taskEntry returns the entry function of the task that v allocates, or nil.
// An untied task is left out, as its entry runs many times; no target task is one.
func taskEntry(f *ir.Func, v ir.Value) *ir.Global {
	callee := f.CalledFunction(v)
	if callee == nil || callee.Name != "__kmpc_omp_task_alloc" && callee.Name != "__kmpc_omp_target_task_alloc" ||
		len(f.CallArgs(v)) <= taskEntryArg || f.Type(v).Kind != ir.PointerKind {
		return nil
	}
	const tied = 1
	if flags, _ := f.IntValue(f.Arg(v, taskFlagsArg)); flags&tied == 0 {
		return nil
	}
	return f.GlobalOf(f.Arg(v, taskEntryArg))
}

// isPrivatesMap reports whether g is what a task calls to find the addresses of its privates.
func isPrivatesMap(g *ir.Global) bool { return strings.HasPrefix(g.Name, ".omp_task_privates_map.") }

func (r *run) call(fr *frame, v ir.Value) *term {
	args := r.operands(fr, fr.CallArgs(v))
	if entry := taskEntry(fr.Func, v); r.makesCalls(entry) {
		return r.createTask(fr, v, r.functions[entry])
	}
	if fr.Intrinsic(v) != ir.NotIntrinsic {
		if result, known := r.intrinsic(fr, v, args); known {
			return result
		}
	}
	result := r.fresh(fr, v)
	callee := r.operand(fr, fr.Callee(v)).global
	if callee != nil && r.knownCall(fr, v, callee, args, result) {
		return result
	}
	for i, arg := range r.operands(fr, fr.Args(v)) {
		if !r.constructPrivate(arg, fr.Call(v).Param(i)) {
			r.escape(arg)
		}
	}
	switch {
	case fr.CallHas(v, ir.ReturnsTwice):
		r.forgetEverything(fr)
	case !onlyReads(fr.Call(v).FnAttrs) && (callee == nil || !onlyReads(callee.FnAttrs)):
		r.clobber()
	}
	return result
}

func onlyReads(attrs *ir.Attrs) bool {
	effects, stated := attrs.Find("memory")
	return stated && !strings.Contains(effects.Value(), "write")
}

// knownCall does a call of a function whose effects are known, and reports whether this was one.
func (r *run) knownCall(fr *frame, v ir.Value, callee *ir.Global, args []*term, result *term) bool {
	if kind := kindOf(fr.CalledFunction(v)); kind != notOffload && kind != unsupported {
		r.offload(fr, v, kind, args)
		return true
	}
	if fn := r.functions[callee]; fn != nil && isPrivatesMap(callee) && len(fn.Blocks()) == 1 && len(fn.sites) == 0 {
		return r.follow(fr, v, fn, args)
	}
	switch name := callee.Name; {
	case name == "__kmpc_global_thread_num":
		return true
	case name == "__kmpc_omp_task" || name == "__kmpc_omp_task_with_deps" || name == "__kmpc_omp_task_begin_if0":
		if len(args) > taskArg && r.tasks[args[taskArg].id] != nil {
			r.submit(fr, v, args[taskArg])
			// After begin_if0 the creator itself runs the entry, which may have been inlined.
			return strings.HasSuffix(name, "if0")
		}
	case result == nil || callee.Body != 0:
	case len(args) == 1 && (name == "malloc" || name == "_Znwm" || name == "_Znam"):
		result.size = product(args[0], 1)
	case len(args) == 2 && name == "calloc":
		result.size = product(args[0], product(args[1], 1))
	}
	return false
}

func (r *run) intrinsic(fr *frame, v ir.Value, args []*term) (result *term, known bool) {
	name, _, _ := strings.Cut(strings.TrimPrefix(fr.CalledFunction(v).Name, "llvm."), ".")
	bits := r.bitsOf(fr.Type(v))
	switch id := fr.Intrinsic(v); {
	case id == ir.Memcpy && len(args) > 2:
		r.copyMemory(args[0], args[1], args[2])
	case id == ir.Memset && len(args) > 2 && args[1].bits == 8:
		r.setMemory(args[0], args[1], args[2])
	case id == ir.Lifetime && len(args) > 0:
		if slot := args[len(args)-1]; slot.kind == object {
			r.forget(slot, neverWritten)
		}
	case id == ir.Assume, name == "stacksave", name == "stackrestore":
	case name == "threadlocal" && len(args) == 1 && args[0].bits == bits && bits > 0:
		return args[0], true
	case slices.Contains([]string{"smax", "smin", "umax", "umin"}, name) && len(args) == 2 && bits > 0:
		r.escape(args...)
		return r.terms.extreme(name, args[0], args[1], bits), true
	case slices.ContainsFunc(fr.CallArgs(v), func(arg ir.Value) bool { return fr.Type(arg).HasPointerLanes() }) || name == "eh" || name == "coro":
		return nil, false
	default:
		r.escape(args...)
	}
	return r.fresh(fr, v), true
}

// follow runs a callee in the current state, if it is not too deep.
func (r *run) follow(fr *frame, v ir.Value, fn *function, args []*term) bool {
	if fr.depth == maxDepth {
		return false
	}
	key := calleeKey{v, fn}
	if fr.callees[key] == nil {
		fr.callees[key] = r.newFrame(fn, fr.depth+1)
	}
	r.runFrame(fr.callees[key], args)
	return true
}

func (r *run) createTask(fr *frame, v ir.Value, entry *function) *term {
	memory, shareds := r.allocate(fr, v, 0, 0), r.allocate(fr, v, 1, 0)
	shareds.label = "shareds(" + memory.label + ")"
	t := &task{entry: entry, shareds: shareds}
	r.tasks[memory.id], r.created = t, append(r.created, t)
	// The runtime points the task's first field at the room for its shared variables.
	size := int64(shareds.bits / 8)
	r.hold(memory, shareds)
	r.write(memory, 0, size, "", cell{end: size, value: shareds})
	return memory
}

// constructPrivate reports whether an argument is a private of a task that has not
// yet started. The callee may then write that C++ object, but not the tables beside it.
func (r *run) constructPrivate(arg *term, attrs *ir.Attrs) bool {
	memory, offset := r.terms.split(arg)
	t := r.tasks[memory.id]
	extent, stated := attrs.Find("dereferenceable")
	if t == nil || t.started || !stated || offset <= 0 || !isSane(offset) {
		return false
	}
	size, err := strconv.ParseUint(extent.Value(), 10, 32)
	if err != nil || size == 0 {
		return false
	}
	t.constructed = true
	r.write(memory, offset, offset+int64(size), overwritten)
	return true
}

// submit runs the entry of a task. It may start at any later time, so it can
// count only on its own memory and on the descriptors that its tables point to.
func (r *run) submit(fr *frame, v ir.Value, memory *term) {
	t := r.tasks[memory.id]
	own := []*term{memory, t.shareds}
	for _, c := range r.contentsOf(memory).cells {
		r.budget--
		if c.kind == scalar && c.value.isDescriptor {
			own = append(own, c.value)
		}
	}
	kept := make([]contents, len(own))
	for i, root := range own {
		kept[i] = r.contentsOf(root)
	}
	r.leak(memory)
	if t.constructed {
		r.escape(memory)
	}
	creator := r.state
	r.owner = r.tick()
	r.clobber()
	for i, root := range own {
		r.setContents(root, kept[i])
	}
	t.started = true
	t.followed = r.follow(fr, v, t.entry, []*term{r.unknown(ir.I32, "thread"), memory})
	r.state = creator
	r.owner = r.tick()
}
