// Package relay is what podresources-relay and the exporter agree on.
//
// The relay has a Unix socket for each thing that it hands over. A client connects and sends no request, so it
// cannot name a path. It receives a Header, and then the file's bytes, the directory's names or the kubelet's stream.
package relay

import (
	"cmp"
	"os"
	"slices"
	"syscall"
)

// The relay's sockets. That of the state files gives one answer for each of StateFiles, in that order.
const (
	State        = "state-files"
	PodResources = "pod-resources.sock"
	PodsAPI      = "pods-api.sock"
	PodLogs      = "pod-logs"
)

// The sockets of the two files that tell the kubelet's configuration: config.yaml in its root, and the certificate
// that it serves, from pki. The key beside that certificate is never handed over.
const (
	KubeletConfig      = "config.yaml"
	KubeletCertificate = "kubelet.crt"
)

// MaxSize is the largest file or list of names that is handed over. It is far above what 1,000 pods take.
const MaxSize = 32 << 20

// StateFiles is the allow-list of files in the kubelet's root. It leaves out the device plugins' checkpoint, which
// holds their responses.
func StateFiles() []string {
	return []string{"allocated_pods_state", "actuated_pods_state", "cpu_manager_state", "memory_manager_state", "dra_manager_state", "pod_status_manager_state"}
}

// Header begins each answer, in big-endian order. With an Errno, nothing follows.
type Header struct {
	Errno, Size uint32
	// ModTime is the file's or the socket's, in Unix nanoseconds. It is 0 where there is none.
	ModTime int64
}

// The relay's own refusals.
const (
	ErrLink      = syscall.ELOOP
	ErrWrongType = syscall.EBADF
	ErrTooLarge  = syscall.EFBIG
)

// NameSeparator ends each name of a directory's.
const NameSeparator = "\x00"

// NamesByAge lists a directory, with the entry that changed last at the end. It opens none of them.
func NamesByAge(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	names, changed := make([]string, len(entries)), make(map[string]int64, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
		if info, err := entry.Info(); err == nil {
			changed[entry.Name()] = info.ModTime().UnixNano()
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(changed[a], changed[b]) })
	return names, err
}
