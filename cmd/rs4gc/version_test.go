package main

import (
	"runtime/debug"
	"testing"
)

func TestDescribeBuild(t *testing.T) {
	clone := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: "false"}}
	edited := []debug.BuildSetting{{Key: "vcs.revision", Value: "abc"}, {Key: "vcs.modified", Value: "true"}}
	for _, test := range []struct {
		module       string
		settings     []debug.BuildSetting
		linked, want string
	}{
		{"v1.0.0", clone, "", "v1.0.0, commit abc"},
		{"v1.0.0+dirty", edited, "", "v1.0.0+dirty, commit abc with local changes"},
		{"v1.0.0", nil, "", "v1.0.0"},
		{"(devel)", nil, "def", "devel, commit def"},
		{"(devel)", nil, "", "devel, commit not recorded (build in a git clone with -buildvcs=true)"},
	} {
		info := &debug.BuildInfo{Main: debug.Module{Version: test.module}, Settings: test.settings}
		if got := describeBuild(info, test.linked); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}
