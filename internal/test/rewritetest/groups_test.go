package rewritetest

import "regexp"

var (
	groupDefinition = regexp.MustCompile(`(?m)^attributes (#\d+) = (.*)\n`)
	groupUse        = regexp.MustCompile(`#\d+`)
)

// withoutGroups spells each attribute group out where it is used. Groups are numbered before any body is
// rewritten, so a function that gains an attribute leaves a number behind, which a second run drops.
func withoutGroups(module string) string {
	groups := map[string]string{}
	for _, match := range groupDefinition.FindAllStringSubmatch(module, -1) {
		groups[match[1]] = match[2]
	}
	return groupUse.ReplaceAllStringFunc(groupDefinition.ReplaceAllString(module, ""), func(use string) string {
		if group, isDefined := groups[use]; isDefined {
			return group
		}
		return use
	})
}
