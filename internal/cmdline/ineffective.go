package cmdline

import (
	"slices"

	"github.com/rs4gc/rs4gc/internal/pipeline"
	"github.com/rs4gc/rs4gc/internal/rewrite"
)

// Lists of flags, by what they need in order to have an effect.
const (
	llvmHeuristicFlags = "spp-rematerialization-threshold rs4gc-remat-derived-at-uses"
	relocateFlags      = "remat rs4gc-clobber-non-live " + llvmHeuristicFlags
	costModelFlags     = "cost-relocate cost-constant-gep cost-variable-gep"
	rewriteOnlyFlags   = "prune repair-addresses statepoint-ids " + relocateFlags + " " + costModelFlags
	pollOnlyFlags      = "spp-no-entry spp-no-backedge spp-no-call spp-all-backedges spp-split-backedge spp-counted-loop-trip-width"
)

// noteIneffectiveFlags says which of the given flags do nothing. That is a note and no warning, since one list of
// flags often serves several configurations. It waits for the run, because build chooses the roots by the module.
func (o *Opt) noteIneffectiveFlags() {
	if o.Reporter.silent {
		return
	}
	for _, name := range o.given {
		if reason := o.whyIneffective(name); reason != "" {
			o.Reporter.print(message{Severity: noteSeverity, Message: "--" + name + " has no effect " + reason})
		}
	}
}

func (o *Opt) whyIneffective(flag string) string {
	roots := o.Config.Rewrite.Roots
	withRoots := "with " + string(roots) + " roots"
	switch {
	case hasWord(pollOnlyFlags, flag) && !slices.ContainsFunc(o.steps, placesPolls):
		return "unless --passes has " + pipeline.PlaceSafepoints.String()
	case hasWord(rewriteOnlyFlags, flag) && !slices.ContainsFunc(o.steps, rewrites):
		return "unless --passes has " + pipeline.RewriteStatepoints.String()
	case roots != rewrite.RelocateRoots && (hasWord(relocateFlags, flag) || hasWord(costModelFlags, flag) && !o.stats):
		return withRoots + "; it is for --roots=" + string(rewrite.RelocateRoots)
	case roots == rewrite.LinkedRoots && flag == "statepoint-ids":
		return withRoots + ", which make no statepoints"
	case hasWord(llvmHeuristicFlags, flag) && !hasWord("llvm mincut", o.options.RematName): // mincut tries the plan of llvm too
		return "with --remat=" + o.options.RematName + "; it is for llvm and mincut"
	}
	return ""
}
