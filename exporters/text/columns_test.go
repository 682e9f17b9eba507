package text

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/podresources/podresources-exporter/collector/snapshot"
)

func draw(t *testing.T, width int, write func(*Screen)) string {
	t.Helper()
	var out strings.Builder
	s := NewScreen(&out, false)
	s.width = width
	write(s)
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestATableIsFittedToTheScreen(t *testing.T) {
	table := NewTable("Pod", "Unused", "Why")
	table.AddGroup([]Cell{Plain("shop/web-6d8f7c9b54"), {}}, [][]Cell{{Plain("The node has too little CPU for this pod.")}, {Plain("It is cordoned.")}})
	table.Add(Plain("ml/a"), Cell{}, Plain("None."))
	table.Explain(snapshot.Explanation{NextStep: "Wait."})
	for width, want := range map[int]string{
		64: `
  POD                  WHY
  shop/web-6d8f7c9b54  The node has too little CPU for this pod.
                       It is cordoned.
  ml/a                 None.
    Next: Wait.
`,
		63: `
  POD                  WHY
  shop/web-6d8f7c9b54  The node has too little CPU for this
                       pod.
                       It is cordoned.
  ml/a                 None.
    Next: Wait.
`,
		40: `
  POD  shop/web-6d8f7c9b54
  WHY  The node has too little CPU for
       this pod.
  WHY  It is cordoned.

  POD  ml/a
  WHY  None.
    Next: Wait.
`,
	} {
		if got := "\n" + draw(t, width, func(s *Screen) { s.Table(table) }); got != want {
			t.Errorf("at %d columns, got:%swant:%s", width, got, want)
		}
	}
}

func TestNoTableIsWiderThanTheScreenOrLosesText(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		table := NewTable()
		for i := range 1 + random.IntN(12) {
			table.Header = append(table.Header, fmt.Sprint("Column ", i))
		}
		written := 0
		for range 1 + random.IntN(3) {
			row := make([]Cell, len(table.Header))
			for i := range row {
				for range random.IntN(5) {
					length := 1 + random.IntN(1<<random.IntN(7))
					row[i].Text += strings.Repeat("é", length) + " "
					written += length
				}
			}
			table.Add(row...)
		}
		width := minWidth + random.IntN(200)
		got := draw(t, width, func(s *Screen) { s.Table(table) })
		for line := range strings.SplitSeq(got, "\n") {
			if Width(line) > width {
				t.Fatalf("seed %d: wider than %d:\n%s", seed, width, got)
			}
		}
		if strings.Count(got, "é") != written {
			t.Fatalf("seed %d: text was lost:\n%s", seed, got)
		}
	}
}

func TestACommandIsNeverWrapped(t *testing.T) {
	const command = "kubectl -n shop patch pod web --subresource=resize"
	got := draw(t, 30, func(s *Screen) {
		s.Say("For its node, run `kubectl get pod -o wide`. A lone ` is no command at all.")
		s.Command(Indent, command)
	})
	if want := "  For its node, run\n  `kubectl get pod -o wide`. A\n  lone ` is no command at all.\n  " + command + "\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
