package simnode

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"
)

// Demo is a node on which a shop and some machine learning run, and whose script plays until it is closed.
type Demo struct {
	*Node
	port *Port
	// Close stops the script and the node, and removes the directory.
	Close func() error

	playing sync.Mutex
	began   time.Time
	round   int
	// unplayed is the rest of the round's script.
	unplayed []cue
	failure  error
	// countedTo is the time that the kernel's counters have reached.
	countedTo time.Time
	// patched has the pods with an open resize that a person asked for.
	patched map[string]bool
}

// cue is one step of the script, at a time into each round.
type cue struct {
	at   time.Duration
	play func() error
}

// StartDemo runs the demo in a temporary directory.
func StartDemo(options ...Option) (*Demo, error) {
	dir, err := TempDir()
	if err != nil {
		return nil, err
	}
	node, err := Start(dir, options...)
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	node.SetName("demo-node")
	d := &Demo{Node: node, patched: map[string]bool{}}
	if err := d.setUp(); err != nil {
		return nil, errors.Join(fmt.Errorf("setting up the demo: %w", err), node.Close(), os.RemoveAll(dir))
	}
	d.began, d.unplayed = node.clock.Now(), d.script(0)
	d.countedTo = d.began
	ctx, stop := context.WithCancel(context.Background())
	var ticking sync.WaitGroup
	d.Close = sync.OnceValue(func() error {
		stop()
		ticking.Wait()
		return errors.Join(d.CatchUp(), d.port.Close(), node.Close(), os.RemoveAll(dir))
	})
	ticker := node.clock.NewTicker(time.Second / 4)
	ticking.Go(func() {
		defer ticker.Stop()
		for d.CatchUp() == nil {
			select {
			case <-ticker.C():
			case <-ctx.Done():
				return
			}
		}
	})
	return d, nil
}

// setUp restarts the kubelet once its configuration is written, so that the file is no edit.
func (d *Demo) setUp() (err error) {
	if err := errors.Join(d.setScene(), d.WriteFile(ConfigFile, []byte(DefaultConfig)), d.StartKubelet()); err != nil {
		return err
	}
	d.port, err = d.ServeConfig(DefaultConfig)
	return err
}

// KubeletURL returns the address of the kubelet's port, for --kubelet.url.
func (d *Demo) KubeletURL() string { return d.port.URL }

// CatchUp plays the steps that are due. The demo does so by itself; a test that moves the clock calls it to know that
// they are done. A step that fails ends the script, and its error is returned from then on.
func (d *Demo) CatchUp() error {
	d.playing.Lock()
	defer d.playing.Unlock()
	if d.failure == nil {
		if err := d.playTo(d.clock.Now()); err != nil {
			d.failure = fmt.Errorf("playing the demo: %w", err)
		}
	}
	return d.failure
}

func (d *Demo) playTo(now time.Time) error {
	if elapsed := now.Sub(d.countedTo); elapsed > 0 {
		d.countedTo = now
		if err := errors.Join(d.RunFor(elapsed), d.retryPatched()); err != nil {
			return err
		}
	}
	for now.Sub(d.began) >= time.Duration(d.round)*DemoRound+d.unplayed[0].at {
		// A person's resize can leave no room for one of the script's pods.
		if err := d.unplayed[0].play(); err != nil && !errors.Is(err, errNoPod) {
			return err
		}
		d.unplayed = d.unplayed[1:]
		if len(d.unplayed) == 0 {
			d.round++
			d.unplayed = d.script(d.round)
		}
	}
	return nil
}
