package main

import (
	"cmp"
	"runtime/debug"
)

// commit is set by the linker in a release. Go's own record is missing in a linked work tree of git.
var commit string

func version() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		info = &debug.BuildInfo{}
	}
	return describeBuild(info, commit)
}

// describeBuild names the version and the commit, as far as they are known.
func describeBuild(info *debug.BuildInfo, linkedCommit string) string {
	var recorded, changes string
	for _, setting := range info.Settings {
		switch {
		case setting.Key == "vcs.revision":
			recorded = setting.Value
		case setting.Key == "vcs.modified" && setting.Value == "true":
			changes = " with local changes"
		}
	}
	name, revision := info.Main.Version, cmp.Or(linkedCommit, recorded)
	isNamed := name != "" && name != "(devel)"
	switch {
	case revision == "" && isNamed:
		return name
	case revision == "":
		return "devel, commit not recorded (build in a git clone with -buildvcs=true)"
	case !isNamed:
		name = "devel"
	}
	return name + ", commit " + revision + changes
}
