// Command guest holds the workloads that are written in Go, and is built for wasip1.
//
//	guest matrix
//
// Each checks its result in a second way, and prints a summary of it.
package main

import (
	"bytes"
	"cmp"
	"compress/flate"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"slices"
)

var workloads = map[string]func() (summary string, err error){
	"sha256": hash, "matrix": multiply, "interpreter": interpret, "deflate": compress, "json": marshal,
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || workloads[os.Args[1]] == nil {
		log.Fatal("usage: guest sha256|matrix|interpreter|deflate|json")
	}
	summary, err := workloads[os.Args[1]]()
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(summary)
}

// hash hashes a million letters, for which FIPS 180-2 gives the digest.
func hash() (digest string, err error) {
	letters := bytes.Repeat([]byte{'a'}, 1_000_000)
	for range 24 {
		digest = fmt.Sprintf("%x", sha256.Sum256(letters))
		if digest != "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0" {
			return "", errors.New("wrong digest " + digest)
		}
	}
	return digest, nil
}

// multiply multiplies matrices of small integers, so that the sum of the product is known exactly.
func multiply() (string, error) {
	const n = 360
	random := rand.New(rand.NewPCG(1, 2))
	a, b, c := make([]float64, n*n), make([]float64, n*n), make([]float64, n*n)
	var columnsOfA, rowsOfB [n]float64
	for i := range a {
		a[i], b[i] = float64(random.IntN(100)), float64(random.IntN(100))
		columnsOfA[i%n] += a[i]
		rowsOfB[i/n] += b[i]
	}
	product(c, a, b, n)
	var sum, expected float64
	for _, x := range c {
		sum += x
	}
	for k := range n {
		expected += columnsOfA[k] * rowsOfB[k]
	}
	if sum != expected {
		return "", fmt.Errorf("the product sums to %v, not %v", sum, expected)
	}
	return fmt.Sprint(sum, c[:n]), nil
}

func product(c, a, b []float64, n int) {
	for i := range n {
		for j := range n {
			sum := 0.0
			for k := range n {
				sum += a[i*n+k] * b[k*n+j]
			}
			c[i*n+j] = sum
		}
	}
}

// compress deflates a text of words, some far commoner than others, and inflates it again.
func compress() (string, error) {
	random := rand.New(rand.NewPCG(1, 2))
	var text []byte
	for len(text) < 3<<19 {
		text = fmt.Appendf(text, "%x ", uint32(random.IntN(1+random.IntN(3000)))*2654435761)
	}
	var packed bytes.Buffer
	writer, err := flate.NewWriter(&packed, flate.DefaultCompression)
	if err != nil {
		return "", err
	}
	if _, err := writer.Write(text); err != nil {
		return "", err
	}
	if err := writer.Close(); err != nil {
		return "", err
	}
	summary := fmt.Sprint(packed.Len(), crc32.ChecksumIEEE(packed.Bytes()))
	unpacked, err := io.ReadAll(flate.NewReader(&packed))
	if err == nil && !bytes.Equal(unpacked, text) {
		err = errors.New("the text did not come back")
	}
	return summary, err
}

type record struct {
	Name  string
	Count int
	Score float64
	Flags [3]bool
}

// marshal sorts records, writes them as JSON and reads them back. It is mostly calls and short blocks.
func marshal() (string, error) {
	random := rand.New(rand.NewPCG(1, 2))
	records := make([]record, 12000)
	for i := range records {
		name := fmt.Sprint("name ", random.Uint32())
		records[i] = record{name, random.IntN(1e6), random.Float64(), [3]bool{1: i%2 == 0}}
	}
	slices.SortFunc(records, func(a, b record) int { return cmp.Compare(a.Name, b.Name) })
	text, err := json.Marshal(records)
	if err != nil {
		return "", err
	}
	var read []record
	if err = json.Unmarshal(text, &read); err == nil && !slices.Equal(read, records) {
		err = errors.New("the records did not come back")
	}
	return fmt.Sprint(len(text), crc32.ChecksumIEEE(text)), err
}
