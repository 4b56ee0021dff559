package explain

import (
	"fmt"
	"slices"

	"github.com/regalloc/regalloc/check"
	"github.com/regalloc/regalloc/ir"
	"github.com/regalloc/regalloc/target"
)

// Sizes in pixels. The style sheet has the same height of a line.
const (
	lineHeight = 16
	laneWidth  = 7
	gaugeFull  = 24 // where a gauge stands when all of a class's registers are taken
	gaugeWidth = 44
)

// A chart is the live intervals of one allocation, and its pressure.
type chart struct {
	Width, Height int
	Gauges        []gauge
	Bars          []bar
}

// A bar is a stretch of lines over which a value stays in one place.
type bar struct {
	word
	Kind                string // its class in the style sheet
	X, Y, Width, Height int
	Split               bool // an edit begins it
}

// A gauge is how many places the live values of a class take, line by line.
type gauge struct {
	Name              string
	X, Full           int
	Registers, Values outline
	class             target.Class
}

// An outline is the right edge of a shape, as part of an SVG path.
type outline struct {
	path  []byte
	width int
}

func (o *outline) set(y, width int) {
	if width != o.width {
		o.path, o.width = fmt.Appendf(o.path, "V%dH%d", y, width), width
	}
}

func (o outline) String() string { return string(o.path) }

// A plotter gives each value a lane for as long as it is live, and the same lane again if it can.
type plotter struct {
	chart
	t         *target.Target
	f         *ir.Func
	used      target.RegSet
	open      map[check.Location]int // into Bars
	laneOf    map[ir.Value]int
	lanes     []ir.Value // by lane: its value, or free
	afterEdit bool
}

const free ir.Value = -1

func newPlotter(t *target.Target, f *ir.Func) *plotter {
	p := &plotter{t: t, f: f, laneOf: map[ir.Value]int{}}
	for v := range ir.Value(f.NumValues()) {
		c := f.Class(v)
		if !slices.ContainsFunc(p.Gauges, func(g gauge) bool { return g.class == c }) {
			g := gauge{Name: t.ClassName(c), X: len(p.Gauges) * gaugeWidth, Full: gaugeFull, class: c}
			p.Gauges = append(p.Gauges, g)
		}
	}
	return p
}

// add draws what is live from the middle of the last line to the middle of this one.
func (p *plotter) add(l line, live liveSet) {
	y := p.Height - lineHeight/2
	p.freeLanes(live)
	open := make(map[check.Location]int, len(live))
	for _, at := range live {
		at.Remat = 0
		k, goesOn := p.open[at]
		if _, twice := open[at]; twice {
			continue
		} else if !goesOn {
			k = p.begin(at, y)
		}
		open[at] = k
		p.Bars[k].Height += lineHeight
	}
	for k := range p.Gauges {
		p.measure(&p.Gauges[k], live, y)
	}
	p.open, p.afterEdit = open, l.Kind == "edit"
	p.Height += lineHeight
}

func (p *plotter) freeLanes(live liveSet) {
	byValue := func(at check.Location, v ir.Value) int { return int(at.Value - v) }
	for lane, v := range p.lanes {
		if _, isLive := slices.BinarySearchFunc(live, v, byValue); !isLive {
			p.lanes[lane] = free
		}
	}
}

func (p *plotter) begin(at check.Location, y int) int {
	lane, had := p.laneOf[at.Value]
	if !had || p.lanes[lane] != free && p.lanes[lane] != at.Value {
		if lane = slices.Index(p.lanes, free); lane < 0 {
			lane, p.lanes = len(p.lanes), append(p.lanes, free)
		}
	}
	name := "%" + p.f.ValueName(at.Value)
	b := bar{word: placeWord(p.t, name+" in ", at.Place), Kind: "slot", X: p.laneX(lane), Y: y, Width: 2}
	b.Split = p.afterEdit && p.lanes[lane] == at.Value
	if at.Place.IsReg() {
		b.Kind, b.Width = "reg", 5
		p.used.Add(at.Place.Reg())
	} else if at.Place == ir.Nowhere {
		b.Kind, b.Width, b.Text = "remat", 1, name+" is to be made again"
	}
	p.lanes[lane], p.laneOf[at.Value] = at.Value, lane
	p.Bars = append(p.Bars, b)
	return len(p.Bars) - 1
}

func (p *plotter) laneX(lane int) int { return len(p.Gauges)*gaugeWidth + lane*laneWidth }

// measure counts places, since copies share one. A value that is in a register does not count again in its slot.
func (p *plotter) measure(g *gauge, live liveSet, y int) {
	var registers target.RegSet
	inRegister, slots := map[ir.Value]bool{}, map[ir.Place]bool{}
	for _, at := range live {
		if p.f.Class(at.Value) == g.class && at.Place.IsReg() {
			registers.Add(at.Place.Reg())
			inRegister[at.Value] = true
		}
	}
	for _, at := range live {
		if p.f.Class(at.Value) == g.class && at.Place.IsStack() && !inRegister[at.Value] {
			slots[at.Place] = true
		}
	}
	width := func(n int) int { return min(n*gaugeFull/len(p.t.ClassRegs(g.class)), gaugeWidth-3) }
	g.Registers.set(y, width(registers.Len()))
	g.Values.set(y, width(registers.Len()+len(slots)))
}

func (p *plotter) finish() chart {
	p.Width = p.laneX(len(p.lanes))
	return p.chart
}
