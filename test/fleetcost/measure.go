package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
)

type dashboard struct {
	UID        string
	Templating struct {
		List []struct{ Name, Type, Query, AllValue string }
	}
	Panels []panel
}

type panel struct {
	Title         string
	MaxDataPoints int
	Targets       []query
	Panels        []panel
}

type query struct {
	Expr    string
	Instant bool
}

func readDashboards(dir string) ([]dashboard, error) {
	files, err := os.ReadDir(dir)
	boards := make([]dashboard, len(files))
	for i, file := range files {
		text, readErr := os.ReadFile(filepath.Join(dir, file.Name()))
		err = errors.Join(err, readErr, json.Unmarshal(text, &boards[i]))
		for _, row := range boards[i].Panels {
			boards[i].Panels = append(boards[i].Panels, row.Panels...)
		}
	}
	return boards, err
}

func (d dashboard) queries() (all []query) {
	for _, panel := range d.Panels {
		all = append(all, panel.Targets...)
	}
	return all
}

func (d dashboard) isFleetWide() bool { return d.UID != "podresources-node" }

// measure prints whatever takes a third of the budget or more, and fails if anything is over it.
func (p *prometheus) measure(ctx context.Context, boards []dashboard) (err error) {
	count := 0
	for _, board := range boards {
		timed := func(name string, ask func() error) {
			cost, costErr := p.cost(ctx, ask)
			if count++; cost >= budget/3 {
				fmt.Printf("  %4.1fs  %s: %s\n", cost.Seconds(), board.UID, name)
			}
			if costErr == nil && cost > budget {
				costErr = fmt.Errorf("it takes more than %s", budget)
			}
			if costErr != nil {
				err = errors.Join(err, fmt.Errorf("%s: %s: %w", board.UID, name, costErr))
			}
		}
		settings := p.resolve(ctx, board, timed)
		for _, panel := range board.Panels {
			timed(panel.Title, func() error { return p.ask(ctx, panel, settings) })
		}
	}
	fmt.Printf("  The rest of the %d panels and variables took less.\n", count)
	return err
}

// cost is the least of up to three runs. One garbage collection of the whole server would last through them all, so
// each repeat first waits for one.
func (p *prometheus) cost(ctx context.Context, ask func() error) (time.Duration, error) {
	least := time.Hour
	for run := 0; run < 3 && least >= budget*2/3; run++ {
		if run > 0 {
			if err := p.collectGarbage(ctx); err != nil {
				return 0, err
			}
		}
		before, errBefore := p.cpuTime(ctx)
		err := ask()
		after, errAfter := p.cpuTime(ctx)
		if err = cmp.Or(err, errBefore, errAfter); err != nil {
			return 0, err
		}
		least = min(least, after-before)
	}
	return least, nil
}

// resolve gives each variable All, or else the first value that it offers. It returns pairs of names and values.
func (p *prometheus) resolve(ctx context.Context, board dashboard, timed func(string, func() error)) (settings []string) {
	for _, variable := range board.Templating.List {
		match := regexp.MustCompile(`^label_values\((.+), (\w+)\)$`).FindStringSubmatch(strings.NewReplacer(settings...).Replace(variable.Query))
		if match == nil {
			continue
		}
		value := variable.AllValue
		timed("$"+variable.Name, func() error {
			offered, _, _, err := p.LabelValues(ctx, match[2], match[1:2], p.end.Add(-span), p.end)
			if value == "" && len(offered) > 0 {
				value = string(offered[0])
			}
			return err
		})
		settings = append(settings, "$"+variable.Name, value)
	}
	return settings
}

func (p *prometheus) ask(ctx context.Context, panel panel, settings []string) (err error) {
	const finestStep = 15 * time.Second
	step := max(finestStep, time.Hour/time.Duration(cmp.Or(panel.MaxDataPoints, math.MaxInt32)))
	rateInterval := fmt.Sprint(max(4*scrapeInterval, step+scrapeInterval).Seconds(), "s")
	for _, target := range panel.Targets {
		text := strings.NewReplacer(append(settings, "$__rate_interval", rateInterval)...).Replace(target.Expr)
		if target.Instant {
			_, _, _, err = p.Query(ctx, text, p.end)
		} else {
			_, _, _, err = p.QueryRange(ctx, text, promv1.Range{Start: p.end.Add(-time.Hour), End: p.end, Step: step})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
