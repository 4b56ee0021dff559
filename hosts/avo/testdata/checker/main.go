// The checker compares the generator's functions with the same in Go. It runs those that its arguments name.
package main

import (
	"fmt"
	"log"
	"math/bits"
	"math/rand/v2"
	"os"
	"slices"
)

const live = 40

func mix(v []uint64, rounds int) {
	for i := range rounds * live {
		a, b, c := &v[i%live], &v[(i+7)%live], &v[(i+19)%live]
		var carry uint64
		switch i % 8 {
		case 0:
			*a, carry = bits.Add64(*a, *b, 0)
			*b, carry = bits.Add64(*b, *c, carry)
			*c += *a + carry
		case 1:
			*a, *c = *a&^0xff|*b>>8&0xff, *c&^0xffff|*b&0xffff
		case 2:
			high, _ := bits.Mul64(*a, *b)
			*c ^= high
		case 3:
			if *a >= *b {
				*a, *b = *a-*c, *b^v[(i+1)%live]
			}
		case 4:
			*b += uint64(uint32(*a))
		case 5:
			if *a = bits.RotateLeft64(*a, int(*b&63)); *a < *c {
				*c += 256
			}
		case 6:
			old := *b
			if *a == old {
				*b = *c
			}
			*a += old
		case 7:
			*b += *a + 1
		}
	}
}

var sums = map[string]struct {
	run   func(*uint64)
	lanes int
}{"SumMasks": {SumMasks, 1}, "SumSSE": {SumSSE, 2}, "SumAVX2": {SumAVX2, 4}, "SumAVX512": {SumAVX512, 8}}

func sum(v []uint64, lanes int) {
	for i := range live * lanes {
		v[i] += v[(i+7*lanes)%(live*lanes)]
	}
}

func main() {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range os.Args[1:] {
		got := make([]uint64, 8*live)
		for i := range got {
			got[i] = random.Uint64()
		}
		copy(got, []uint64{11, 5, 30, 4})
		want := slices.Clone(got)
		switch name {
		case "Mix":
			Mix((*[live]uint64)(got), 25)
			mix(want, 25)
		case "AddPid":
			AddPid(&got[0])
			for i := range live {
				want[i] += uint64(os.Getpid())
			}
		case "Rotate":
			Rotate(&got[0])
			for range want[0] {
				want[1], want[2], want[3] = want[2], want[3], want[1]
			}
		case "Gather":
			Gather(&got[0])
			copy(want, []uint64{want[11], want[5], want[30], want[4]})
		default:
			sums[name].run(&got[0])
			sum(want, sums[name].lanes)
		}
		if !slices.Equal(got, want) {
			log.Fatalf("%s:\n got %x\nwant %x", name, got, want)
		}
		fmt.Println(name)
	}
}
