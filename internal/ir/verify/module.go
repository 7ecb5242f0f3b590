package verify

import (
	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// Module returns the first rule that the top level of m breaks, as a *diag.Diagnostic.
func Module(m *ir.Module) error {
	var facts moduleFacts
	facts.use(m)
	aliases := aliasWalks{}
	for _, item := range m.Items {
		var err error
		switch g := item.Global; {
		case g == nil:
		case g.Kind == ir.Function:
			err = facts.heading(g)
		case g.Kind == ir.Alias:
			err = aliases.follow(g)
		case !suitsVariable(g.ValueType):
			err = diag.Errorf(g.Pos, "variable %s cannot have type '%s'", g.Ref, g.ValueType)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func suitsVariable(t *ir.Type) bool {
	return t != ir.Token && t != ir.Metadata && t != ir.Label && t != ir.X86AMX && !t.Scalable
}

func (m *moduleFacts) heading(g *ir.Global) error {
	switch defined := g.IsDefinedFunction(); {
	case defined && g.Intrinsic != ir.NotIntrinsic:
		return diag.Errorf(g.Pos, "function %s has a body, but names that start with 'llvm.' are kept for intrinsics; rename it", g.Ref)
	case !defined && g.IsLocal:
		return diag.Errorf(g.Pos, "function %s is private or internal, so it needs a body", g.Ref)
	case !defined && g.Personality != "":
		return diag.Errorf(g.Pos, "function %s has a personality but no body", g.Ref)
	case g.Intrinsic != ir.NotIntrinsic:
		return nil // LLVM replaces its attributes, and looks at its type only where it is called
	}
	signature := g.ValueType
	if typ := intrinsicOnlyType(signature); typ != nil {
		return diag.Errorf(g.Pos, "function %s takes or returns '%s', which only an intrinsic may", g.Ref, typ)
	}
	if problem := allocSizeProblem(g.FnAttrs, signature); problem != "" {
		return diag.Errorf(g.Pos, "function %s has the type '%s' %s", g.Ref, signature, problem)
	}
	if g.ResultAttrs != nil {
		if problem := m.attrProblem(g.ResultAttrs, signature.Result); problem != "" {
			return diag.Errorf(g.Pos, "function %s has a result %s", g.Ref, problem)
		}
	}
	for i, typ := range signature.Params {
		if attrs := g.Param(i); attrs != nil {
			if problem := m.paramProblem(attrs, typ, signature.Result); problem != "" {
				return diag.Errorf(g.Pos, "function %s has a parameter, number %d, %s", g.Ref, i+1, problem)
			}
		}
	}
	return nil
}

// aliasWalks maps each alias to the one from which it was first reached, so that each is followed once.
type aliasWalks map[*ir.Global]*ir.Global

func (w aliasWalks) follow(start *ir.Global) error {
	g := start
	for ; g.Aliasee != nil && w[g] == nil; g = g.Aliasee {
		w[g] = start
	}
	switch {
	case w[g] == start:
		return diag.Errorf(start.Pos, "alias %s leads into a cycle of aliases", start.Ref)
	case g.Kind != ir.Alias && g.Body == 0:
		return diag.Errorf(start.Pos, "alias %s must name a definition, but %s is only declared", start.Ref, g.Ref)
	}
	return nil
}
