// Command dashboards writes the Grafana dashboards, as JSON, into a directory.
//
// Write queries with bare metric names, since it adds the variables' matchers. To look at a change, run `make generate`
// and `make stack`, wait two minutes for the demo's findings, and run the checker, which needs Node.js 20 and Chromium:
//
//	make check-dashboards CHECKFLAGS="--minutes=10 --pictures=$PWD/docs/images namespace=shop"
//
// It draws each dashboard with Grafana's libraries, and fails on an error, a hidden column or text that is cut. It is
// not Grafana, and proves nothing about imports, variables, links or exemplars.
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
