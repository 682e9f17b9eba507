package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// maxOpening is how much of a damaged file is searched for the start of a checkpoint.
const maxOpening = 64 << 10

// DecodeFile reads a copy of a state file under any name, or a pipe that gives one. A damaged checkpoint is a
// result; a file that is no checkpoint is an error.
func DecodeFile(path string) (*snapshot.CheckpointContents, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, input.Cause(err))
	}
	defer file.Close()
	return DecodeCopy(path, file)
}

// DecodeCopy is DecodeFile for a file that is open. Its errors call it by path.
func DecodeCopy(path string, file io.Reader) (*snapshot.CheckpointContents, error) {
	data, err := input.ReadAll(file, relay.MaxSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, input.Cause(err))
	}
	contents := decode(filepath.Base(path), data, &fileCache{})
	opening := regexp.MustCompile(`^\s*\{\s*("version"\s*:\s*"v\w+"\s*,\s*)?("[dD]ata"\s*:\s*"\{|"Data"\s*:\s*\{\s*"PodDeviceEntries"|"(allocationEntries|resizeStatusEntries|policyName)")`)
	start := data[:min(len(data), maxOpening)]
	if contents.Layout == "" && !IsStateFile(contents.File) && contents.File != devicesFile && !opening.Match(withoutBOM(start)) {
		return nil, fmt.Errorf("%s is not a checkpoint that this command reads; give it the kubelet's %s or %s, with nothing before its JSON",
			path, strings.Join([]string{allocatedFile, actuatedFile, oldAllocatedFile, cpuFile, memoryFile, claimsFile}, ", "), devicesFile)
	}
	return contents, nil
}

// DecodeRelayed is DecodeFile for one of the state files that a relay offers.
func DecodeRelayed(ctx context.Context, through input.Relay, path string) (*snapshot.CheckpointContents, error) {
	from, failure := through.Open(ctx, relay.State)
	if failure != nil {
		return nil, fmt.Errorf("%s: %w", path, failure)
	}
	defer from.Close()
	var file bytes.Buffer
	var err error
	for _, sent := range relay.StateFiles() { // an earlier file's own error does not count
		_, err = from.Next(&file, path, relay.MaxSize)
		if sent == filepath.Base(path) || errors.As(err, new(*snapshot.Failure)) {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return DecodeCopy(path, &file)
}
