package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// DecodeFile reads a copy of a state file under any name, or a pipe that gives one. A damaged checkpoint is a
// result; a file that is no checkpoint is an error.
func DecodeFile(path string) (*snapshot.CheckpointContents, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, input.Cause(err))
	}
	defer file.Close()
	data, err := input.ReadAll(file, MaxFileSize)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, input.Cause(err))
	}
	contents := decode(filepath.Base(path), data, &entryCache{})
	opening := regexp.MustCompile(`^\s*\{\s*("version"\s*:\s*"v\w+"\s*,\s*)?("data"\s*:\s*"\{|"(allocationEntries|resizeStatusEntries|policyName)")`)
	if contents.Layout == "" && !IsStateFile(contents.File) && !opening.Match(withoutBOM(data)) {
		return nil, fmt.Errorf("%s is not a checkpoint that this command reads; give it the kubelet's %s, %s, %s, %s or %s",
			path, allocatedFile, actuatedFile, oldAllocatedFile, cpuFile, memoryFile)
	}
	return contents, nil
}
