package collector

import (
	"cmp"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"k8s.io/utils/clock"

	"github.com/podresources/podresources-exporter/collector/apiserver"
	"github.com/podresources/podresources-exporter/collector/internal/source"
	"github.com/podresources/podresources-exporter/collector/internal/source/input"
	"github.com/podresources/podresources-exporter/collector/internal/source/kubeletconfig"
	"github.com/podresources/podresources-exporter/collector/internal/source/pods"
	"github.com/podresources/podresources-exporter/collector/internal/store"
	"github.com/podresources/podresources-exporter/collector/relay"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

// PodsSource says where pods' identity and status come from.
type PodsSource string

// The pod sources.
const (
	// PodsAuto takes the first of the next three that is configured, else PodsNone.
	PodsAuto      PodsSource = "auto"
	PodsAPIServer PodsSource = "apiserver"
	// PodsKubelet is the Pods gRPC API of Kubernetes 1.37.
	PodsKubelet PodsSource = "kubelet"
	// PodsLogs gives names and UIDs only, from the pod log directories.
	PodsLogs PodsSource = "logs"
	PodsNone PodsSource = "none"
)

// DRASource says whether to watch the node's ResourceSlices, which takes PodsAPIServer.
type DRASource string

// The choices. With DRAAuto, a server that refuses turns the source off, and with DRAOn it is down.
const (
	DRAAuto DRASource = "auto"
	DRAOn   DRASource = "on"
	DRAOff  DRASource = "off"
)

// Config says which node to read, and how. Every field but NodeName has a default. The flags check the range
// of each value.
type Config struct {
	NodeName string
	// RootFS prefixes the defaults of the five directories, and never one that is given.
	RootFS                                                       string
	KubeletRootDir, PodLogsDir, SysfsDir, CgroupfsDir, ProcfsDir string
	// RelayDir is where a podresources-relay has its sockets. With it, nothing is opened in KubeletRootDir or PodLogsDir.
	RelayDir string
	// KubeletURL is the kubelet's HTTPS port, which is asked for its configuration. It is empty for none.
	KubeletURL string
	// KubeletCAFile has the certificates of more CAs that may have signed that port's. It is empty for none.
	KubeletCAFile string
	// StateDir is where Run keeps what it has learned, for the next exporter. With none, nothing is kept.
	StateDir string

	PodsSource PodsSource
	DRASource  DRASource
	// Kubeconfig is empty for the credentials of the pod that this runs in.
	Kubeconfig                         string
	DisableCheckpoints, DisableCgroups bool
	// MaxReplySize is the largest reply accepted from the kubelet, in bytes.
	MaxReplySize int

	PollInterval, PollTimeout time.Duration
	// MaxAge is how long a failing source's last good data is kept.
	MaxAge time.Duration
	// StuckAfter is how long a resize may be open before it is called stuck.
	StuckAfter time.Duration
	// AlertAfter is how long a resize may be in each state before it is a root finding. A state that it lacks makes none.
	AlertAfter map[snapshot.StateName]time.Duration

	// Clock drives polls and lifecycles. Deadlines for I/O are always in real time.
	Clock  clock.Clock
	Logger *slog.Logger
	// OnEvents is given the events up to each snapshot, just before that is published. It must not block.
	OnEvents func([]snapshot.Event)
}

// Defaults returns the value that each unset field of a Config takes.
func Defaults() Config {
	return Config{
		RootFS:         "/",
		KubeletRootDir: "/var/lib/kubelet",
		PodLogsDir:     "/var/log/pods",
		SysfsDir:       "/sys",
		CgroupfsDir:    "/sys/fs/cgroup",
		ProcfsDir:      "/proc",
		PodsSource:     PodsAuto,
		DRASource:      DRAAuto,
		MaxReplySize:   32 << 20,
		PollInterval:   15 * time.Second,
		PollTimeout:    5 * time.Second,
		MaxAge:         2 * time.Minute,
		StuckAfter:     2 * time.Minute,
		AlertAfter: map[snapshot.StateName]time.Duration{
			snapshot.Proposed:   10 * time.Minute,
			snapshot.Deferred:   3 * time.Minute,
			snapshot.Infeasible: time.Minute,
			snapshot.InProgress: 10 * time.Minute,
			snapshot.Error:      5 * time.Minute,
		},
		Clock:    clock.RealClock{},
		Logger:   slog.New(slog.DiscardHandler),
		OnEvents: func([]snapshot.Event) {},
	}
}

func (c Config) complete() (Config, error) {
	if c.NodeName == "" {
		return c, errors.New("the node's name is empty; set --node.name or $NODE_NAME")
	}
	defaults := Defaults()
	c.RootFS = cmp.Or(c.RootFS, defaults.RootFS)
	c.KubeletRootDir = cmp.Or(c.KubeletRootDir, filepath.Join(c.RootFS, defaults.KubeletRootDir))
	c.PodLogsDir = cmp.Or(c.PodLogsDir, filepath.Join(c.RootFS, defaults.PodLogsDir))
	c.SysfsDir = cmp.Or(c.SysfsDir, filepath.Join(c.RootFS, defaults.SysfsDir))
	c.CgroupfsDir = cmp.Or(c.CgroupfsDir, filepath.Join(c.RootFS, defaults.CgroupfsDir))
	c.ProcfsDir = cmp.Or(c.ProcfsDir, filepath.Join(c.RootFS, defaults.ProcfsDir))
	c.DRASource = cmp.Or(c.DRASource, defaults.DRASource)
	c.MaxReplySize = cmp.Or(c.MaxReplySize, defaults.MaxReplySize)
	c.PollInterval = cmp.Or(c.PollInterval, defaults.PollInterval)
	c.PollTimeout = cmp.Or(c.PollTimeout, defaults.PollTimeout)
	c.MaxAge = cmp.Or(c.MaxAge, defaults.MaxAge)
	c.StuckAfter = cmp.Or(c.StuckAfter, defaults.StuckAfter)
	c.Clock = cmp.Or(c.Clock, defaults.Clock)
	c.Logger = cmp.Or(c.Logger, defaults.Logger)
	if c.AlertAfter == nil {
		c.AlertAfter = defaults.AlertAfter
	}
	if c.OnEvents == nil {
		c.OnEvents = defaults.OnEvents
	}
	if c.PodsSource == "" || c.PodsSource == PodsAuto {
		c.PodsSource = c.firstConfiguredPodsSource()
	}
	if c.DRASource == DRAOn && c.PodsSource != PodsAPIServer {
		return c, errors.New("--source.dra=on needs the API server; set --pods.source=apiserver, or --source.dra=auto")
	}
	return c, nil
}

func (c Config) firstConfiguredPodsSource() PodsSource {
	exists := func(path string) bool {
		_, err := os.Stat(path)
		return err == nil
	}
	switch {
	case c.Kubeconfig != "", os.Getenv("KUBERNETES_SERVICE_HOST") != "" && exists("/var/run/secrets/kubernetes.io/serviceaccount/token"):
		return PodsAPIServer
	case c.RelayDir != "" && exists(filepath.Join(c.RelayDir, relay.PodsAPI)):
		return PodsKubelet
	case c.RelayDir != "" && exists(filepath.Join(c.RelayDir, relay.PodLogs)):
		return PodsLogs
	case c.RelayDir != "":
		return PodsNone
	case exists(filepath.Dir(pods.SocketPath(c.KubeletRootDir))): // the directory outlives a restart of the kubelet
		return PodsKubelet
	case exists(c.PodLogsDir):
		return PodsLogs
	default:
		return PodsNone
	}
}

// sources wires what the configuration says to read. The state may be nil.
func (c Config) sources(state *store.Store) (*source.Sources, error) {
	config := source.Config{
		KubeletRootDir: c.KubeletRootDir, SysfsDir: c.SysfsDir, CgroupfsDir: c.CgroupfsDir, ProcfsDir: c.ProcfsDir, Relay: input.Relay(c.RelayDir),
		NodeName: c.NodeName, Checkpoints: !c.DisableCheckpoints, Cgroups: !c.DisableCgroups, Slices: c.DRASource != DRAOff, SlicesRequired: c.DRASource == DRAOn,
		MaxReplySize: c.MaxReplySize, PollInterval: c.PollInterval, Timeout: c.PollTimeout, MaxAge: c.MaxAge, Clock: c.Clock, Logger: c.Logger,
	}
	if state != nil {
		config.State = state
	}
	switch c.PodsSource {
	case PodsAPIServer:
		server, err := apiserver.New(c.Kubeconfig)
		if err != nil {
			return nil, err
		}
		config.Server = server
		config.PodWatch = pods.WatchAPIServer(server, c.NodeName, c.PollTimeout, clock.RealClock{})
	case PodsKubelet:
		socket := &input.Socket{Path: pods.SocketPath(c.KubeletRootDir), MaxReplySize: c.MaxReplySize, Relay: config.Relay, RelayName: relay.PodsAPI}
		config.PodWatch = pods.WatchKubelet(socket, c.PollTimeout, clock.RealClock{})
	case PodsLogs:
		config.PodLogsDir = c.PodLogsDir
	case PodsAuto, PodsNone:
	}
	if c.KubeletURL != "" {
		var err error
		if config.KubeletPort, err = c.kubeletPort(); err != nil {
			return nil, err
		}
	}
	return source.New(config), nil
}

// CheckKubeletURL returns the error that New would give for KubeletURL.
func (c Config) CheckKubeletURL() (err error) {
	if c.KubeletURL != "" {
		_, err = kubeletconfig.ParseURL(c.KubeletURL)
	}
	return err
}

// kubeletPort takes the API server's credentials, whatever the pod source. A pod that has none asks anonymously.
func (c Config) kubeletPort() (*kubeletconfig.Port, error) {
	url, err := kubeletconfig.ParseURL(c.KubeletURL)
	if err != nil {
		return nil, err
	}
	port := &kubeletconfig.Port{URL: url, NodeName: c.NodeName, CAFile: c.KubeletCAFile}
	if server, err := apiserver.New(c.Kubeconfig); err == nil {
		port.Credentials = server.Credentials()
	} else if c.Kubeconfig != "" {
		return nil, err
	}
	return port, nil
}
