// Command dashboards writes the Grafana dashboards, as JSON, into a directory.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: dashboards DIRECTORY")
		os.Exit(2)
	}
	for _, board := range []board{fleet(), node(), workload(), resizes(), deviceBoard()} {
		if err := write(board, os.Args[1]); err != nil {
			fmt.Fprintf(os.Stderr, "dashboards: %s: %v\n", board.name, err)
			os.Exit(1)
		}
	}
}

func write(b board, dir string) error {
	built, err := b.build()
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, b.name+".json"))
	if err != nil {
		return err
	}
	encoder := json.NewEncoder(file)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return errors.Join(encoder.Encode(built), file.Close())
}
