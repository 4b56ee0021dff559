package builder

import (
	"github.com/regalloc/regalloc/internal/mem"
	"github.com/regalloc/regalloc/internal/ssa"
	"github.com/regalloc/regalloc/live"
)

// A mailCarrier passes the arguments of phis across sealed edges; see ssa.Mailbox.
type mailCarrier struct {
	needed []bool // by mailbox: some sealed edge brings a value of another web
}

func (b *Builder) findMail() {
	b.needed = mem.Zeroed(b.needed, len(b.Mail))
	for i, box := range b.Mail {
		info := &b.Values[box.Phi]
		in := b.Program.In(info.Block)
		for k, arg := range b.ArgsOf(box.Phi) {
			b.needed[i] = b.needed[i] || in[k].Sealed && b.Values[arg].Same != info.Same
		}
	}
}

// mailboxFor returns where the edges leave the value for an entry gap, if that is a mailbox.
func (b *Builder) mailboxFor(id live.GapID) (box Spot, ok bool) {
	if len(b.Mail) == 0 || b.Values[b.Entering(id)].Block != b.All[id].Block {
		return box, false
	}
	i, ok := b.MailboxOf(b.Entering(id))
	if !ok || !b.needed[i] {
		return box, false
	}
	return atPin(b.Mail[i].Slot, b.Mail[i].Reg), true
}

// postMail fills the mailboxes before an instruction with sealed edges.
func (b *Builder) postMail(id ssa.InstID) {
	for _, e := range b.Out(b.block) {
		for _, c := range b.On(e) {
			box, ok := b.mailboxFor(c.To)
			if !ok || !b.Edges[e].Sealed || !box.InMemory() {
				continue
			}
			v := b.All[c.From].Value
			b.move(inPiece(v, b.values[v].piece), box)
			if b.Insts[id].Flags&ssa.Safepoint != 0 && b.Values[v].Flags&ssa.IsRef != 0 {
				b.MailRoots = append(b.MailRoots, ssa.ValueAt{Inst: id, Value: box.Value})
			}
		}
	}
}

// collectMail empties the mailboxes as a block begins.
func (b *Builder) collectMail() {
	for id := b.In[b.block].Entry; id < b.In[b.block].EntryEnd; id++ {
		if box, ok := b.mailboxFor(id); ok {
			b.move(box, inMemory(b.All[id].Value))
		}
	}
	if b.pending < len(b.Transfers) {
		first, _ := b.Source.Insts(b.Blocks[b.block].Source)
		b.shuffle(mem.Push(&b.Shuffles), first, b.Starts[b.block])
	}
}
