package passes

func (r *Rewriter) promoteSlots()          {}
func (r *Rewriter) warnOfEscapedSlots()    {}
func (r *Rewriter) splitAggregates() error { return nil }
