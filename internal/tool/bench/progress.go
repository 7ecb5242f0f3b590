package bench

import (
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/rs4gc/rs4gc/internal/support/diag"
)

// A StatusLine is one line on a terminal that says what is going on. It needs no
// escape sequences. A nil one shows nothing.
type StatusLine struct {
	mu        sync.Mutex
	out       io.Writer
	isDue     bool
	text      string
	lastWidth int
}

// NewStatusLine returns a line that stays blank until the delay has passed, so that short runs do not flicker.
func NewStatusLine(out io.Writer, delay time.Duration) *StatusLine {
	s := &StatusLine{out: out, isDue: delay == 0}
	time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.isDue {
			s.isDue = true
			s.draw()
		}
	})
	return s
}

// Show replaces the text. The empty one wipes the line, as must be done before anything else is printed.
func (s *StatusLine) Show(text string) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text = text
	if s.isDue {
		s.draw()
	}
}

func (s *StatusLine) draw() {
	const maxWidth = 60 // a line that wraps cannot be wiped
	text := []rune(diag.Printable(s.text))
	text = text[:min(len(text), maxWidth)]
	if s.lastWidth > 0 {
		fmt.Fprintf(s.out, "\r%s\r", strings.Repeat(" ", s.lastWidth))
	}
	fmt.Fprint(s.out, string(text))
	s.lastWidth = min(len(string(text)), maxWidth) // in bytes, as some characters take two columns
}
