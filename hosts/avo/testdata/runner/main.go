// The runner executes single instructions for TestEveryFormDoesWhatWeSay, which writes its assembly. It first prints the
// address of its state. Then it answers each batch of states, after a count of them, with what their probes left.
package main

import (
	"bufio"
	"encoding/binary"
	"io"
	"log"
	"os"
	"strconv"
	"unsafe"
)

// execute loads the registers from the state, calls the probe that it names, and stores them back.
func execute(state *byte)

var arena [1 << 13]byte

func main() {
	size, err := strconv.Atoi(os.Args[1])
	check(err)
	state := arena[-uintptr(unsafe.Pointer(&arena))&63:][:size]
	check(binary.Write(os.Stdout, binary.LittleEndian, uint64(uintptr(unsafe.Pointer(&state[0])))))
	in, out := bufio.NewReaderSize(os.Stdin, 1<<16), bufio.NewWriterSize(os.Stdout, 1<<20)
	for {
		count, err := in.ReadByte()
		if err == io.EOF {
			return
		}
		check(err)
		for range count {
			_, err := io.ReadFull(in, state)
			check(err)
			execute(&state[0])
			_, err = out.Write(state)
			check(err)
		}
		check(out.Flush())
	}
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
