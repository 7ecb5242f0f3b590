package printer

import (
	"sync"

	"github.com/rs4gc/rs4gc/internal/ir"
	"github.com/rs4gc/rs4gc/internal/support/dense"
)

// A Chunk is the text of a function's body. It can be printed into again once it has been written.
type Chunk struct {
	// The text is in pages, so that a long one is never copied to grow, and then a tail.
	pages [][]byte
	tail  []byte
	holes []hole
	// added has the new declarations that the text uses.
	added   []*ir.Global
	heading headingEdit
}

// A headingEdit is what a pass has changed in a function's heading.
type headingEdit struct {
	attrs  ir.AttrEdit
	suffix string
}

// Len returns about how many bytes the chunk holds.
func (c *Chunk) Len() int { return len(c.pages)*pageSize + len(c.tail) }

// A page is full when it has less than pageSlack bytes free. A longer line makes it grow.
const (
	pageSize  = 32 << 10
	pageSlack = 2 << 10
)

// A pagePool recycles the pages of written chunks.
type pagePool struct {
	mu   sync.Mutex
	free [][]byte
}

func (p *pagePool) take() []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.free) == 0 {
		return make([]byte, 0, pageSize)
	}
	return dense.Pop(&p.free)[:0]
}

func (p *pagePool) put(pages [][]byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.free = append(p.free, pages...)
}

// A hole is a place for the number of either an attribute group or a node.
type hole struct {
	page, offset int
	group        *ir.Attrs
	node         *newNode
}

type newNode struct {
	text string
	slot ir.Slot
}

// newNodes interns the nodes that instructions spell out, across all printers of a module.
type newNodes struct {
	mu     sync.Mutex
	byText map[string]*newNode
}

func (n *newNodes) intern(text string) *newNode {
	n.mu.Lock()
	defer n.mu.Unlock()
	node := n.byText[text]
	if node == nil {
		node = &newNode{text: text}
		n.byText[text] = node
	}
	return node
}
