package apirecord

// The promises of a package are its exported names with their types, and the fields
// and methods of every type of the module that a user can reach through those, even
// an internal one. Names of parameters are no promise, and are left out.

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// Exports returns the promises of the importable packages of the module in dir.
func Exports(dir string) ([]string, error) {
	listed, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedModule | packages.NeedFiles}, "./...")
	if err != nil {
		return nil, err
	}
	var public []string
	e := &exporter{seen: map[*types.TypeName]bool{}}
	for _, pkg := range listed {
		if pkg.Name != "main" && len(pkg.GoFiles) > 0 && !strings.Contains(pkg.PkgPath+"/", "/internal/") {
			public, e.module = append(public, pkg.PkgPath), pkg.Module.Path
		}
	}
	if len(public) == 0 {
		return nil, nil
	}
	loaded, err := packages.Load(&packages.Config{Dir: dir, Mode: packages.NeedName | packages.NeedTypes}, public...)
	if err != nil {
		return nil, err
	}
	for _, pkg := range loaded {
		if len(pkg.Errors) > 0 {
			return nil, pkg.Errors[0]
		}
		for _, name := range pkg.Types.Scope().Names() {
			if object := pkg.Types.Scope().Lookup(name); object.Exported() {
				e.object(object)
			}
		}
	}
	slices.Sort(e.lines)
	return e.lines, nil
}

type exporter struct {
	module string
	seen   map[*types.TypeName]bool
	lines  []string
}

func (e *exporter) add(object types.Object, format string, args ...any) {
	e.lines = append(e.lines, e.qualifier(object.Pkg())+"."+object.Name()+fmt.Sprintf(format, args...))
}

// qualifier shortens the paths of the module's own packages.
func (e *exporter) qualifier(pkg *types.Package) string {
	if pkg.Path() == e.module {
		return pkg.Name()
	}
	return strings.TrimPrefix(pkg.Path(), e.module+"/")
}

func (e *exporter) object(object types.Object) {
	switch object := object.(type) {
	case *types.Const:
		e.add(object, " const %s = %s", e.spell(object.Type()), object.Val().ExactString())
	case *types.Var:
		e.add(object, " var %s", e.spell(object.Type()))
	case *types.Func:
		e.add(object, " %s", e.spell(object.Type()))
	case *types.TypeName:
		e.typeName(object)
	}
}

func (e *exporter) typeName(name *types.TypeName) {
	if name.Pkg() == nil || !strings.HasPrefix(name.Pkg().Path()+"/", e.module+"/") || e.seen[name] {
		return
	}
	e.seen[name] = true
	named, isNamed := name.Type().(*types.Named)
	if !isNamed {
		e.add(name, " type = %s", e.spell(types.Unalias(name.Type())))
		return
	}
	kind := ""
	switch underlying := named.Underlying().(type) {
	case *types.Struct:
		kind = "struct"
		for i := range underlying.NumFields() {
			e.field(name, underlying.Field(i), underlying.Tag(i))
		}
		if types.Comparable(named) {
			e.add(name, " is comparable")
		}
	case *types.Interface:
		kind = interfaceKind(underlying)
	default:
		kind = e.spell(underlying)
	}
	e.add(name, " type%s %s", e.typeParams(named.TypeParams()), kind)
	for _, receiver := range [...]types.Type{named, types.NewPointer(named)} {
		for method := range types.NewMethodSet(receiver).Methods() {
			switch {
			case !method.Obj().Exported():
			case receiver == named:
				e.add(name, ".%s value method %s", method.Obj().Name(), e.spell(method.Type()))
			default:
				e.add(name, ".%s pointer method %s", method.Obj().Name(), e.spell(method.Type()))
			}
		}
	}
}

func (e *exporter) field(owner *types.TypeName, field *types.Var, tag string) {
	if !field.Exported() && !field.Embedded() {
		return
	}
	kind := "field"
	if field.Embedded() {
		kind = "embedded field"
	}
	e.add(owner, ".%s %s %s", field.Name(), kind, e.spell(field.Type()))
	if tag != "" {
		e.add(owner, ".%s tag %s", field.Name(), tag)
	}
}

// interfaceKind lists the methods of an interface that users can implement: one more would break them.
func interfaceKind(t *types.Interface) string {
	if !t.IsMethodSet() {
		return t.String()
	}
	var names []string
	for method := range t.Methods() {
		if !method.Exported() {
			return "sealed interface"
		}
		names = append(names, method.Name())
	}
	return "interface { " + strings.Join(names, ", ") + " }"
}

func (e *exporter) typeParams(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	var parts []string
	for param := range params.TypeParams() {
		parts = append(parts, param.String()+" "+e.spell(param.Constraint()))
	}
	return "[" + strings.Join(parts, ", ") + "]"
}

// spell returns the text of a type, and records the named types in it.
func (e *exporter) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		params, results := e.spellAll(t.Params()), strings.Join(e.spellAll(t.Results()), ", ")
		if last := len(params) - 1; t.Variadic() {
			params[last] = "..." + strings.TrimPrefix(params[last], "[]")
		}
		if t.Results().Len() > 1 {
			results = "(" + results + ")"
		}
		return strings.TrimSpace("func" + e.typeParams(t.TypeParams()) + "(" + strings.Join(params, ", ") + ") " + results)
	case *types.Alias:
		e.typeName(t.Obj())
		for arg := range t.TypeArgs().Types() {
			e.spell(arg)
		}
	case *types.Named:
		e.typeName(t.Obj())
		for arg := range t.TypeArgs().Types() {
			e.spell(arg)
		}
	case *types.Map:
		e.spell(t.Key())
		e.spell(t.Elem())
	case interface{ Elem() types.Type }:
		e.spell(t.Elem())
	}
	return types.TypeString(t, e.qualifier)
}

func (e *exporter) spellAll(tuple *types.Tuple) []string {
	var parts []string
	for v := range tuple.Variables() {
		parts = append(parts, e.spell(v.Type()))
	}
	return parts
}
