// Package recording loads what real kubelets did, from test/testdata/recordings, and plays it on a stand-in node.
package recording

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/tools/txtar"

	"github.com/podresources/podresources-exporter/test/harness/repo"
)

const (
	// NodeName is the node that every recorded pod ran on.
	NodeName = "lab-node"
	// Canary is an env value of shop/web, which must never appear in any output.
	Canary = "lab-canary-do-not-export"
)

func directory(release string) (string, error) {
	root, err := repo.Root()
	return filepath.Join(root, "test", "testdata", "recordings", release), err
}

// Releases returns the names of the recordings, such as "1.34.3", in order.
func Releases() ([]string, error) {
	dir, err := directory("")
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(dir)
	var releases []string
	for _, entry := range entries {
		if entry.IsDir() {
			releases = append(releases, entry.Name())
		}
	}
	return releases, err
}

// Steps returns a release's steps in order. Each is complete, and can be played first or after any other.
func Steps(release string) ([]*Step, error) {
	dir, err := directory(release)
	if err != nil {
		return nil, err
	}
	return stepsIn(dir, release)
}

// Admissions returns the steps of a release that have a Verdict, which are in a folder of their own.
func Admissions(release string) ([]*Step, error) {
	dir, err := directory("")
	if err != nil {
		return nil, err
	}
	return stepsIn(filepath.Join(dir, "..", "admissions", release), release)
}

// Resizes returns the steps of a release that were each taken just before a resize, which their Verdict has.
func Resizes(release string) ([]*Step, error) {
	dir, err := directory("")
	if err != nil {
		return nil, err
	}
	return stepsIn(filepath.Join(dir, "..", "resizes", release), release)
}

func stepsIn(dir, release string) ([]*Step, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var steps []*Step
	sections := map[string]string{}
	for _, entry := range entries {
		name, isStep := strings.CutSuffix(entry.Name(), ".txtar")
		if !isStep {
			continue
		}
		changes, err := txtar.ParseFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		apply(changes, sections)
		step, err := newStep(release, name, sections)
		if err != nil {
			return nil, fmt.Errorf("recording %s, step %s: %w", release, name, err)
		}
		steps = append(steps, step)
	}
	return steps, nil
}

func apply(changes *txtar.Archive, sections map[string]string) {
	for _, section := range changes.Files {
		if section.Name != "removed" {
			sections[section.Name] = string(section.Data)
			continue
		}
		for name := range strings.FieldsSeq(string(section.Data)) {
			delete(sections, name)
		}
	}
}

// All returns every step of every release.
func All() ([]*Step, error) {
	releases, err := Releases()
	if err != nil {
		return nil, err
	}
	var all []*Step
	for _, release := range releases {
		steps, err := Steps(release)
		if err != nil {
			return nil, err
		}
		all = append(all, steps...)
	}
	return all, nil
}

// Load returns one step, such as "4-restarted" of "1.34.3".
func Load(release, name string) (*Step, error) {
	steps, err := Steps(release)
	if err != nil {
		return nil, err
	}
	for _, step := range steps {
		if step.Name == name {
			return step, nil
		}
	}
	return nil, fmt.Errorf("recording %s has no step %s", release, name)
}
