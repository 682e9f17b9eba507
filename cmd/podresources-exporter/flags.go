package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/alecthomas/kingpin/v2"
	"github.com/alecthomas/units"
	"github.com/prometheus/common/promslog"
	logflag "github.com/prometheus/common/promslog/flag"
	"github.com/prometheus/common/version"
	toolkit "github.com/prometheus/exporter-toolkit/web"
	"github.com/prometheus/exporter-toolkit/web/kingpinflag"

	"github.com/podresources/podresources-exporter/collector"
	"github.com/podresources/podresources-exporter/collector/snapshot"
)

const (
	name           = "podresources-exporter"
	defaultAddress = ":10078"

	inspectCommand    = "inspect"
	checkCommand      = "check"
	checkpointCommand = "checkpoint"
	fitCommand        = "fit"

	// standardInput stands for "-", which kingpin takes for a flag, and is no file's name.
	standardInput = "\x00"
)

type flags struct {
	collector                collector.Config
	checkpoints, cgroups     bool
	maxReplySize             units.Base2Bytes
	alertAfter               map[snapshot.StateName]*time.Duration
	demo                     bool
	demoKubeconfig           string
	askServer, nodeFlagGiven bool

	exclude      *regexp.Regexp
	sizes        string
	maxDeviceIDs int

	web               *toolkit.FlagConfig
	addressGiven      bool
	metricsPath       string
	maxRequests       int
	noExporterMetrics bool
	log               promslog.Config
	output, input     string
	object            []string
	namespace         string
	fit               fitFlags
	events            bool
}

func newApp() (*kingpin.Application, *flags) {
	app := kingpin.New(name, "Exports who holds each device, CPU and block of memory on a Kubernetes node, and which in-place resizes are stuck.\n\n"+
		"Every flag also reads PODRESOURCES_EXPORTER_<FLAG>, such as PODRESOURCES_EXPORTER_POLL_INTERVAL.")
	app.DefaultEnvars().Version(version.Print(name)).UsageWriter(os.Stdout)
	app.HelpFlag.Short('h').NoEnvar()
	app.VersionFlag.NoEnvar()
	f := &flags{}
	f.addNodeFlags(app)
	nodeFlags := app.Model().Flags
	app.PreAction(func(parsed *kingpin.ParseContext) error {
		f.nodeFlagGiven = slices.ContainsFunc(parsed.Elements, func(element *kingpin.ParseElement) bool {
			given, isFlag := element.Clause.(*kingpin.FlagClause)
			return isFlag && slices.ContainsFunc(nodeFlags, func(flag *kingpin.FlagModel) bool { return flag.Name == given.Model().Name })
		})
		return nil
	})
	f.addServerFlags(app)
	logflag.AddFlags(app, &f.log)

	app.Command("serve", "Serve metrics, traces and the status page.").Default()
	inspect := app.Command(inspectCommand, "Explain the node, or one pod.")
	inspect.Arg("POD", "The pod to explain, as NAME, pod/NAME or NAMESPACE/POD.").StringsVar(&f.object)
	inspect.Flag("namespace", "The pod's namespace. Default: the one in which the node has a pod of that name.").Short('n').NoEnvar().StringVar(&f.namespace)
	check := app.Command(checkCommand, "Say whether each source can be read, and list findings. Exits 0 for none, 1 for findings, 2 if it could not look.")
	decode := app.Command(checkpointCommand, "Decode and verify one of the kubelet's state files. Exits 1 if it is damaged or the kubelet would refuse it, 2 if it is no checkpoint.")
	decode.Arg("FILE", "The file, a copy of it, or - for standard input.").Required().StringVar(&f.input)
	fit := f.fit.addCommand(app)
	for _, command := range []*kingpin.CmdClause{inspect, check, decode, fit} {
		command.Flag("output", "text or json.").Short('o').Default("text").EnumVar(&f.output, "text", "json")
	}
	nameErrors(app)
	return app, f
}

func (f *flags) addNodeFlags(app *kingpin.Application) {
	config, defaults := &f.collector, collector.Defaults()
	app.Flag("path.rootfs", "Prefix for the defaults of the next five flags. Unlike node_exporter's, it never changes a path that is given.").
		Default(defaults.RootFS).StringVar(&config.RootFS)
	app.Flag("kubelet.root-dir", "The kubelet's root directory, with its sockets and checkpoints.").PlaceHolder(defaults.KubeletRootDir).StringVar(&config.KubeletRootDir)
	app.Flag("path.pod-logs", "The pod log directories, for --pods.source=logs.").PlaceHolder(defaults.PodLogsDir).StringVar(&config.PodLogsDir)
	app.Flag("path.sysfs", "Where sysfs is mounted.").PlaceHolder(defaults.SysfsDir).StringVar(&config.SysfsDir)
	app.Flag("path.cgroupfs", "Where the host's cgroup file system is mounted.").PlaceHolder(defaults.CgroupfsDir).StringVar(&config.CgroupfsDir)
	app.Flag("path.procfs", "Where procfs is mounted. A pod's own will do.").PlaceHolder(defaults.ProcfsDir).StringVar(&config.ProcfsDir)
	app.Flag("relay.dir", "Reach the kubelet's sockets, its files and the pod logs' names through the podresources-relay that serves this directory.").
		PlaceHolder("DIR").StringVar(&config.RelayDir)
	app.Flag("kubelet.url", "The HTTPS port of this node's kubelet, such as https://10.0.0.5:10250, to ask for its configuration. Its certificate is always verified.").
		PlaceHolder("URL").StringVar(&config.KubeletURL)
	app.Flag("kubelet.ca-file", "A PEM file of the CAs that sign the kubelets' certificates, where that is not the API server's CA, as on OpenShift.").
		PlaceHolder("FILE").StringVar(&config.KubeletCAFile)
	app.Flag("kubelet.max-reply-size", "The largest reply to accept from the kubelet.").
		Default(units.Base2Bytes(defaults.MaxReplySize).String()).BytesVar(&f.maxReplySize)
	app.Flag("node.name", "The node's name in Kubernetes. Default: $NODE_NAME, else the lower-cased host name.").StringVar(&config.NodeName)
	app.Flag("kubeconfig", "Credentials for the API server. Default: $KUBECONFIG, else those of the pod.").StringVar(&config.Kubeconfig)
	app.Flag("pods.source", "Where pods come from: apiserver, kubelet (1.37), logs (names only) or none. auto takes the first that is configured.").
		Default(string(defaults.PodsSource)).EnumVar((*string)(&config.PodsSource), "auto", "apiserver", "kubelet", "logs", "none")
	app.Flag("source.checkpoints", "Read the kubelet's state files and its config.yaml.").Default("true").BoolVar(&f.checkpoints)
	app.Flag("source.cgroups", "Read cgroups, to find drift, harm after a resize and what disturbs exclusive CPUs.").Default("true").BoolVar(&f.cgroups)
	app.Flag("source.dra", "Watch the node's ResourceSlices, with the apiserver pod source: on, off, or auto for unless the server refuses.").
		Default(string(defaults.DRASource)).EnumVar((*string)(&config.DRASource), "auto", "on", "off")
	app.Flag("source.max-age", "How long a failing source's last good data is kept.").Default(defaults.MaxAge.String()).DurationVar(&config.MaxAge)
	app.Flag("poll.interval", "The time between polls of a quiet node.").Default(defaults.PollInterval.String()).DurationVar(&config.PollInterval)
	app.Flag("poll.timeout", "The deadline of each read.").Default(defaults.PollTimeout.String()).DurationVar(&config.PollTimeout)
	app.Flag("resize.stuck-after", "How long a resize may be open before it is stuck: its finding becomes a warning, and traces and reports say so. Alerts go by the next five flags.").
		Default(defaults.StuckAfter.String()).DurationVar(&config.StuckAfter)
	f.alertAfter = map[snapshot.StateName]*time.Duration{}
	for _, state := range slices.Sorted(maps.Keys(defaults.AlertAfter)) {
		help := "How long a resize may be in the state " + string(state) + " before it is a root finding, which alerts. At least 7m where the VPA asked for it."
		f.alertAfter[state] = app.Flag(alertAfterFlag(state), help).Default(defaults.AlertAfter[state].String()).Duration()
	}
	app.Flag("state.dir", "Where the server keeps what it has learned, so that a restart loses nothing. Commands only read it. Without it, nothing is kept.").
		PlaceHolder("DIR").StringVar(&config.StateDir)
	app.Flag("demo", "Read an embedded stand-in node instead of this machine, and listen on loopback.").BoolVar(&f.demo)
	app.Flag("demo.kubeconfig", "With --demo, a new file to write a kubeconfig to, with which kubectl can resize the demo's pods. It is removed on exit.").
		PlaceHolder("FILE").StringVar(&f.demoKubeconfig)
}

func alertAfterFlag(state snapshot.StateName) string {
	return "resize.alert-after." + strings.ReplaceAll(string(state), "_", "-")
}

func (f *flags) addServerFlags(app *kingpin.Application) {
	app.Flag("metrics.exclude", "Leave out the metrics whose names this regular expression matches, in whole or part.").PlaceHolder("REGEXP").RegexpVar(&f.exclude)
	app.Flag("metrics.sizes", "Which sizes a pod with no open resize has: all, compact for the allocated stage alone, or resizing for none.").
		Default("all").EnumVar(&f.sizes, "all", "compact", "resizing")
	app.Flag("metrics.max-device-ids", "The most series that a container, or a resource, has in each per-device metric. Counts stay exact.").Default("1024").IntVar(&f.maxDeviceIDs)
	f.web = kingpinflag.AddFlags(app, defaultAddress)
	app.GetFlag("web.listen-address").IsSetByUser(&f.addressGiven)
	app.Flag("web.telemetry-path", "The route of the metrics.").Default("/metrics").StringVar(&f.metricsPath)
	app.Flag("web.max-requests", "The most scrapes at once; more get a 503. With 0 there is no limit.").Default("40").IntVar(&f.maxRequests)
	app.Flag("events", "Write a Kubernetes Event when a finding is confirmed, and when it clears.").BoolVar(&f.events)
	app.Flag("commands.ask-server", "Let commands answer from the exporter that runs in the same pod, unless they are given a flag about the node.").BoolVar(&f.askServer)
	app.Flag("web.disable-exporter-metrics", "Leave out the go_ and process_ metrics.").BoolVar(&f.noExporterMetrics)
}

// localSocket is an abstract socket, which only the processes of one network namespace can reach.
func (f *flags) localSocket() string {
	return "@" + name + strings.Join(*f.web.WebListenAddresses, ",")
}

func (f *flags) validate() error {
	for flag, duration := range map[string]time.Duration{
		"poll.interval": f.collector.PollInterval, "poll.timeout": f.collector.PollTimeout,
		"source.max-age": f.collector.MaxAge, "resize.stuck-after": f.collector.StuckAfter,
	} {
		if duration <= 0 {
			return fmt.Errorf("--%s=%s must be above 0", flag, duration)
		}
	}
	for flag, count := range map[string]int{"metrics.max-device-ids": f.maxDeviceIDs, "web.max-requests": f.maxRequests} {
		if count < 0 {
			return fmt.Errorf("--%s=%d must not be negative", flag, count)
		}
	}
	f.collector.AlertAfter = map[snapshot.StateName]time.Duration{}
	for state, wait := range f.alertAfter {
		if *wait < 0 {
			return fmt.Errorf("--%s=%s must not be negative", alertAfterFlag(state), wait)
		}
		f.collector.AlertAfter[state] = *wait
	}
	if f.maxReplySize <= 0 || f.maxReplySize > math.MaxInt32 {
		return fmt.Errorf("--kubelet.max-reply-size=%s must be above 0 and below 2GiB", f.maxReplySize)
	}
	if f.collector.KubeletCAFile != "" && f.collector.KubeletURL == "" {
		return errors.New("--kubelet.ca-file needs --kubelet.url")
	}
	if f.demoKubeconfig != "" && !f.demo {
		return errors.New("--demo.kubeconfig needs --demo")
	}
	if f.exclude != nil && f.exclude.String() == "" {
		f.exclude = nil // an empty value means none, although it matches every name
	}
	return f.collector.CheckKubeletURL()
}

func nameErrors(app *kingpin.Application) {
	for _, flag := range app.Model().Flags {
		// A wrapper would hide from kingpin that a flag takes no value, or many.
		if _, repeats := flag.Value.(interface{ IsCumulative() bool }); !repeats && !flag.IsBoolFlag() {
			app.GetFlag(flag.Name).SetValue(namedValue{flag.Value, flag.Name})
		}
	}
}

// namedValue puts the flag's name in its errors, which kingpin leaves out.
type namedValue struct {
	kingpin.Value
	flag string
}

func (v namedValue) Set(text string) error {
	if err := v.Value.Set(text); err != nil {
		return fmt.Errorf("--%s: %w", v.flag, err)
	}
	return nil
}
