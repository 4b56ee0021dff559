// This file joins someone else's generator. In place of generating, it compares the frames that avo gives the functions
// with ours, at the levels that the arguments name.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/pass"

	"github.com/regalloc/regalloc"
	"github.com/regalloc/regalloc/hosts/avo"
)

func init() {
	stock := pass.Compile
	pass.Compile = pass.Func(func(file *ir.File) error {
		ours := map[regalloc.Level]*ir.File{}
		for _, name := range flag.Args() {
			var level regalloc.Level
			if err := level.UnmarshalText([]byte(name)); err != nil {
				return err
			}
			ours[level] = ir.NewFile()
			for _, fn := range file.Functions() {
				copied := *fn
				ours[level].AddSection(&copied)
			}
			if err := avo.Compile(level).Execute(ours[level]); err != nil {
				return err
			}
		}
		if err := stock.Execute(file); err != nil {
			return err
		}
		for level, compiled := range ours {
			for k, fn := range compiled.Functions() {
				if want := file.Functions()[k].FrameBytes(); fn.FrameBytes() > want {
					log.Fatalf("at %s, %s has a frame of %d bytes, and avo's has %d", level, fn.Name, fn.FrameBytes(), want)
				}
			}
		}
		fmt.Println("no larger:", len(file.Functions()), "functions at", len(ours), "levels")
		os.Exit(0)
		return nil
	})
}
