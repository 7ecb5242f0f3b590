package frame_test

import (
	"regexp"
	"testing"
)

func TestNoLandingPadIsTheHeaderOfALoop(t *testing.T) {
	text, err := rewriteBody(t, `entry:
  invoke void @collect() to label %done unwind label %pad
pad:
  %caught = landingpad token cleanup
  invoke void @collect() to label %done unwind label %pad
done:`)
	if err != nil {
		t.Fatal(err)
	}
	pads := regexp.MustCompile(`unwind label %(\S+)`).FindAllStringSubmatch(text, -1)
	if len(pads) != 2 || pads[0][1] == pads[1][1] || pads[1][1] == "pad" {
		t.Errorf("the back edge has no pad of its own:\n%s", text)
	}
}
