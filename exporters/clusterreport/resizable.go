package clusterreport

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/podresources/podresources-exporter/collector/kubelet/resize"
	"github.com/podresources/podresources-exporter/collector/snapshot"
	"github.com/podresources/podresources-exporter/collector/words"
	"github.com/podresources/podresources-exporter/exporters/report"
	"github.com/podresources/podresources-exporter/exporters/text"
)

// maxObstacles bounds those of one workload.
const maxObstacles = 64

// WorkloadName has the Type "pod" for a pod that nothing controls.
type WorkloadName struct {
	Namespace string `json:"namespace"`
	Type      string `json:"type"`
	Name      string `json:"name"`
}

// Room is how far a pod's requests could grow now.
type Room struct {
	Millicores int64 `json:"cpuMillicores"`
	Bytes      int64 `json:"memoryBytes"`
}

// Workload is what stands in the way of any resize of some pods.
type Workload struct {
	WorkloadName
	Pods         int                 `json:"pods"`
	Resizability resize.Resizability `json:"resizable"`
	// Room is the least that one of its pods has, and nil if that of any is unknown.
	Room      *Room             `json:"room,omitempty"`
	Obstacles []resize.Obstacle `json:"obstacles"`
	// Doubt is a phrase that says why there may be more obstacles.
	Doubt string `json:"doubt,omitempty"`
}

// Resizable is the report on which workloads can be resized in place.
type Resizable struct {
	options Options
	coverage
	byName map[WorkloadName]*Workload
}

// NewResizable returns a report with no workloads.
func NewResizable(options Options) *Resizable {
	return &Resizable{options: options, byName: map[WorkloadName]*Workload{}}
}

// Add takes some pods of some workloads. It is for one goroutine at a time.
func (r *Resizable) Add(parts ...Workload) {
	for _, part := range parts {
		whole := r.byName[part.WorkloadName]
		if whole == nil {
			whole = &Workload{WorkloadName: part.WorkloadName, Room: part.Room, Obstacles: []resize.Obstacle{}}
			r.byName[part.WorkloadName] = whole
			r.keep(*whole)
		}
		whole.Pods += part.Pods
		whole.Doubt = cmp.Or(whole.Doubt, part.Doubt)
		whole.Room = leastRoom(whole.Room, part.Room)
		for _, obstacle := range part.Obstacles {
			if len(whole.Obstacles) < maxObstacles && !slices.Contains(whole.Obstacles, obstacle) && r.keep(obstacle) {
				whole.Obstacles = append(whole.Obstacles, obstacle)
			}
		}
	}
}

func leastRoom(a, b *Room) *Room {
	if a == nil || b == nil {
		return nil
	}
	return &Room{Millicores: min(a.Millicores, b.Millicores), Bytes: min(a.Bytes, b.Bytes)}
}

// IsEmpty reports whether no pod was added.
func (r *Resizable) IsEmpty() bool { return len(r.byName) == 0 }

// Write ends the report. Its exit code is 1 if a workload has an obstacle, else 2 if one may have or there is none
// to judge, and else 0.
func (r *Resizable) Write(w io.Writer, unseen []Unseen) (int, error) {
	r.finish(unseen)
	workloads := slices.AppendSeq([]*Workload{}, maps.Values(r.byName))
	exitCode := report.ExitClean
	isInDoubt := func(workload *Workload) bool { return workload.Doubt != "" }
	if len(workloads) == 0 || len(unseen) > 0 || slices.ContainsFunc(workloads, isInDoubt) {
		exitCode = report.ExitCouldNotLook
	}
	for _, workload := range workloads {
		slices.SortStableFunc(workload.Obstacles, func(a, b resize.Obstacle) int { return cmp.Compare(a.Summary, b.Summary) })
		workload.Resizability = resize.ResizabilityOf(workload.Obstacles, workload.Doubt)
		if len(workload.Obstacles) > 0 {
			exitCode = report.ExitFindings
		}
	}
	order := resize.Resizabilities()
	slices.SortFunc(workloads, func(a, b *Workload) int {
		byResizability := cmp.Compare(slices.Index(order, a.Resizability), slices.Index(order, b.Resizability))
		return cmp.Or(byResizability, cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Type, b.Type))
	})
	document := struct {
		Workloads []*Workload `json:"workloads"`
		Unseen    []Unseen    `json:"notSeen"`
	}{workloads, r.Unseen}
	return writeCluster(w, r.options, document, &r.coverage, exitCode, func(s *text.Screen) { r.write(s, workloads) })
}

func (r *Resizable) write(s *text.Screen, workloads []*Workload) {
	if len(workloads) == 0 {
		s.Line(text.Strong(r.noneText("No pod is running there. Check --namespace, and --selector or --url.")))
		return
	}
	counts := map[resize.Resizability]int{}
	table := text.NewTable("Namespace", "Workload", "Pods", "Resizable", "CPU room", "Memory room", "In the way")
	for _, workload := range workloads {
		counts[workload.Resizability]++
		table.AddGroup(r.leadingCells(workload), r.obstacleRows(workload))
	}
	var phrases []string
	for _, resizability := range slices.Backward(resize.Resizabilities()) {
		if counts[resizability] > 0 {
			phrases = append(phrases, fmt.Sprintf("%d %s", counts[resizability], resizabilityPhrase(resizability)))
		}
	}
	s.Paragraph("", text.Strong("Of "+words.Counted(len(workloads), "workload")+", "+strings.Join(phrases, ", ")+"."))
	s.Section(text.Section{Table: table})
	s.NotesUnder("", "Room is how far the requests of each pod could grow now, on the workload's fullest node.")
	if !r.options.Wide && counts[resize.InPlace] < len(workloads) {
		s.Note("-o wide explains each obstacle.")
	}
}

func resizabilityPhrase(resizability resize.Resizability) string {
	switch resizability {
	case resize.InPlace:
		return "can be resized in place"
	case resize.WithRestart:
		return "would restart or need to"
	case resize.Partly:
		return "can have only CPU or only memory resized"
	case resize.Never:
		return "can never be resized"
	default:
		return "cannot be judged"
	}
}

func (r *Resizable) leadingCells(workload *Workload) []text.Cell {
	var namespace text.Cell
	if r.options.Namespace == "" {
		namespace = text.Plain(workload.Namespace)
	}
	resizability := text.Warn(words.Setting(string(workload.Resizability)))
	switch workload.Resizability {
	case resize.InPlace:
		resizability.Tone = text.ToneGood
	case resize.Never:
		resizability.Tone = text.ToneBad
	default:
	}
	cpu, memory := text.Faint(words.Unknown), text.Faint(words.Unknown)
	if workload.Room != nil {
		cpu, memory = text.Plain(words.Millicores(workload.Room.Millicores)), text.Plain(words.Bytes(workload.Room.Bytes))
	}
	if resize.RulesOut(workload.Obstacles, snapshot.ResourceCPU) {
		cpu = text.Faint("-")
	}
	if resize.RulesOut(workload.Obstacles, snapshot.ResourceMemory) {
		memory = text.Faint("-")
	}
	return []text.Cell{namespace, text.Plain(workload.Type + "/" + workload.Name), text.Plain(strconv.Itoa(workload.Pods)), resizability, cpu, memory}
}

func (r *Resizable) obstacleRows(workload *Workload) (rows [][]text.Cell) {
	for _, obstacle := range workload.Obstacles {
		phrase := string(obstacle.Kind)
		if obstacle.Container != "" {
			phrase += " (" + obstacle.Container + ", " + obstacle.Resource + ")"
		}
		if r.options.Wide {
			phrase = obstacle.Summary
		}
		rows = append(rows, []text.Cell{text.Plain(phrase)})
	}
	if workload.Doubt != "" {
		rows = append(rows, []text.Cell{text.Faint(words.Sentence(workload.Doubt))})
	}
	return rows
}
