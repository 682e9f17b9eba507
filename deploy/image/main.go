// Command image packs the exporter's static binaries into container images, with no container engine.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
)

func main() {
	tag := flag.String("tag", "", "the image's name and tag")
	push := flag.Bool("push", false, "push one image for all the binaries, instead of writing BINARY.tar for each")
	flag.Parse()
	if err := run(*tag, *push, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "image:", err)
		os.Exit(1)
	}
}

func run(reference string, push bool, binaries []string) error {
	if len(binaries) == 0 {
		return errors.New("usage: image -tag NAME:TAG [-push] BINARY [BINARY]")
	}
	if push {
		return pushIndex(reference, binaries)
	}
	tag, err := name.NewTag(reference)
	if err != nil {
		return fmt.Errorf("reading the image's name: %w", err)
	}
	for _, binary := range binaries {
		image, _, err := pack(binary)
		if err != nil {
			return err
		}
		if err := tarball.WriteToFile(binary+".tar", tag, image); err != nil {
			return fmt.Errorf("writing the image: %w", err)
		}
	}
	return nil
}

func pushIndex(reference string, binaries []string) error {
	// Strict, so that a short name cannot send the image to a public registry by default.
	tag, err := name.NewTag(reference, name.StrictValidation)
	if err != nil {
		return fmt.Errorf("a push needs REGISTRY/NAME:TAG: %w", err)
	}
	var index v1.ImageIndex = empty.Index
	for _, binary := range binaries {
		image, platform, err := pack(binary)
		if err != nil {
			return err
		}
		index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: platform}})
	}
	if err := remote.WriteIndex(tag, index, remote.WithAuthFromKeychain(authn.DefaultKeychain)); err != nil {
		return fmt.Errorf("pushing %s: %w", tag, err)
	}
	return nil
}
