package onepass

import (
	"github.com/regalloc/regalloc/internal/cfg"
	"github.com/regalloc/regalloc/internal/mem"
)

// webs are phis that share a slot, so that a copy between them needs no load or store.
type webs struct {
	slotOf []slotID // by valueID
	slots  int      // one more than the last
}

// A joiner forms the webs. Phis change only on edges, so two interfere just if both are live into some block.
// It goes through the blocks in order. A phi joins a web where it is first live, and leaves it where it clashes.
type joiner struct {
	webs      []slotID      // by valueID
	liveIn    []cfg.BlockID // by slotID: the last block that one of its values is live into
	copied    globalSet     // the phis that are copied to or from another
	live      []valueID
	newcomers []valueID
}

const undecided slotID = -1

func (w *joiner) join(j job, p *program, sets *liveSets) webs {
	w.webs, w.liveIn = mem.Zeroed(w.webs, len(p.values)), append(w.liveIn[:0], 0)
	// A slot that is written ahead of a sealed edge must not be another value's.
	if p.unwinds || !w.findCopied(j, p) {
		return webs{w.webs, len(w.liveIn)}
	}
	for b := cfg.BlockID(1); int(b) < len(j.graph.Blocks) && j.budget.Running(); b++ {
		w.live = sets.appendLive(w.live[:0], p, b, w.copied)
		j.budget.Spend(len(w.live) / 8)
		w.separate(b)
		if len(w.newcomers) > 0 {
			w.admit(j, p, b)
		}
	}
	return webs{w.webs, len(w.liveIn)}
}

func (w *joiner) findCopied(j job, p *program) (found bool) {
	w.copied = mem.Zeroed(w.copied, len(p.globals)/64+1)
	mark := func(copies []edgeCopy) {
		for _, c := range copies {
			if from := &p.values[c.from]; from.flags&isPhi != 0 {
				w.copied.add(from.global)
				w.copied.add(p.values[c.to].global)
				found = true
			}
		}
	}
	for b := range cfg.BlockID(len(j.graph.Blocks)) {
		mark(p.copiesIn(p.blocks[b].copies))
	}
	for _, args := range p.args {
		mark(p.copiesIn(args))
	}
	return found
}

// separate parts the values of one web that are both live into b, and lists those that have no web yet.
func (w *joiner) separate(b cfg.BlockID) {
	w.newcomers = w.newcomers[:0]
	for _, id := range w.live {
		switch web := w.webs[id]; {
		case web == 0:
			w.webs[id], w.newcomers = undecided, append(w.newcomers, id)
		case w.liveIn[web] == b:
			w.startWeb(id, b)
		default:
			w.liveIn[web] = b
		}
	}
}

func (w *joiner) startWeb(id valueID, b cfg.BlockID) {
	w.webs[id], w.liveIn = slotID(len(w.liveIn)), append(w.liveIn, b)
}

// admit puts each newcomer in the web of a value that it is copied from.
func (w *joiner) admit(j job, p *program, b cfg.BlockID) {
	try := func(id, other valueID) {
		web := w.webs[other]
		if w.webs[id] == undecided && web > 0 && w.liveIn[web] != b && p.values[id].class == p.values[other].class {
			w.webs[id], w.liveIn[web] = web, b
		}
	}
	for e := j.graph.Blocks[b].In; e < j.graph.Blocks[b].InEnd; e++ {
		copies := p.copiesIn(p.blocks[j.graph.Edges[e].From].copies)
		j.budget.Spend(len(copies))
		for _, c := range copies {
			try(c.to, c.from)
		}
		for _, c := range p.copiesIn(p.args[e]) {
			try(c.to, c.from)
		}
	}
	for _, id := range w.newcomers {
		if w.webs[id] == undecided {
			w.startWeb(id, b)
		}
	}
}
