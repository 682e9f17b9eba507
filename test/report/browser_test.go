package report_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/podresources/podresources-exporter/test/harness"
)

// browser is one tab of a headless Chromium, driven through the DevTools protocol on a pair of pipes.
type browser struct {
	t        *testing.T
	commands *os.File
	replies  *os.File
	reader   *bufio.Reader
	session  string
	lastID   int
}

type params = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	program := harness.Program(t, "chromium", "chromium-browser", "google-chrome")
	// Not t.TempDir, whose removal fails the test if one of the browser's children is slow to exit.
	profile, err := os.MkdirTemp("", "chromium")
	harness.Must(t, err)
	args := []string{
		"--headless", "--remote-debugging-pipe", "--user-data-dir=" + profile, "--disable-gpu", "--no-first-run",
		"--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it will not start as root otherwise
	}
	itsInput, commands, err := os.Pipe()
	harness.Must(t, err)
	replies, itsOutput, err := os.Pipe()
	harness.Must(t, err)
	command := exec.CommandContext(context.WithoutCancel(t.Context()), program, args...)
	command.ExtraFiles = []*os.File{itsInput, itsOutput}
	process, err := harness.StartProcess(command)
	harness.Must(t, err)
	_, _ = itsInput.Close(), itsOutput.Close()
	t.Cleanup(func() {
		_ = commands.Close() // which tells it to exit
		if err := process.Wait(); err != nil || t.Failed() {
			t.Logf("the browser ended with %v:\n%s", err, process.Log())
		}
		_, _ = replies.Close(), os.RemoveAll(profile)
	})

	b := &browser{t: t, commands: commands, replies: replies, reader: bufio.NewReader(replies)}
	var tab struct{ TargetID, SessionID string }
	harness.Must(t, b.call("Target.createTarget", params{"url": "about:blank"}, &tab))
	harness.Must(t, b.call("Target.attachToTarget", params{"targetId": tab.TargetID, "flatten": true}, &tab))
	b.session = tab.SessionID
	return b
}

func (b *browser) call(method string, arguments params, result any) error {
	b.lastID++
	request := params{"id": b.lastID, "method": method, "params": arguments}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	message, err := json.Marshal(request)
	harness.Must(b.t, err)
	_, err = b.commands.Write(append(message, 0))
	harness.Must(b.t, err)
	harness.Must(b.t, b.replies.SetReadDeadline(time.Now().Add(harness.Patience)))
	for {
		message, err := b.reader.ReadBytes(0)
		harness.Must(b.t, err)
		var reply struct {
			ID            int
			Result, Error json.RawMessage
		}
		harness.Must(b.t, json.Unmarshal(message[:len(message)-1], &reply))
		switch {
		case reply.ID != b.lastID:
		case reply.Error != nil:
			return fmt.Errorf("%s: %s", method, reply.Error)
		default:
			return json.Unmarshal(reply.Result, result)
		}
	}
}

// open returns once the page has loaded.
func (b *browser) open(url string) {
	b.t.Helper()
	harness.Must(b.t, b.call("Page.navigate", params{"url": url}, new(any)))
	harness.Eventually(b.t, func() error {
		state, err := b.tryEvaluate(`location.href + " " + document.readyState`)
		if err == nil && state != url+" complete" {
			err = fmt.Errorf("the tab is at %s", state)
		}
		return err
	})
}

// emulate sets the window's width, and "light" or "dark".
func (b *browser) emulate(width int, scheme string) {
	b.t.Helper()
	harness.Must(b.t, b.call("Emulation.setDeviceMetricsOverride", params{"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": false}, new(any)))
	harness.Must(b.t, b.call("Emulation.setEmulatedMedia", params{"features": []params{{"name": "prefers-color-scheme", "value": scheme}}}, new(any)))
}

func (b *browser) tryEvaluate(expression string) (string, error) {
	var reply struct {
		Result           struct{ Value string }
		ExceptionDetails json.RawMessage
	}
	err := b.call("Runtime.evaluate", params{"expression": "String(" + expression + ")"}, &reply)
	if err == nil && reply.ExceptionDetails != nil {
		err = fmt.Errorf("%s threw %s", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value, err
}

func (b *browser) evaluate(expression string) string {
	b.t.Helper()
	value, err := b.tryEvaluate(expression)
	harness.Must(b.t, err)
	return value
}

func (b *browser) expect(want, expression string) {
	b.t.Helper()
	if got := b.evaluate(expression); got != want {
		b.t.Errorf("%s is %q, want %q", expression, got, want)
	}
}

// text is what a reader sees of an element.
func (b *browser) text(selector string) string {
	b.t.Helper()
	return b.evaluate(fmt.Sprintf("document.querySelector(%q).innerText", selector))
}

// overflowingText lists each text that reaches beyond the side of a box that it is in, or of the window.
const overflowingText = `(() => {
	const found = [], texts = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), range = document.createRange();
	while (texts.nextNode()) {
		range.selectNodeContents(texts.currentNode);
		const text = range.getBoundingClientRect();
		for (let box = texts.currentNode.parentElement; box && text.width > 0; box = box.parentElement) {
			const {left, right} = box.getBoundingClientRect();
			if (text.left < left - 1 || text.right > right + 1) {
				found.push(texts.currentNode.data.slice(0, 40) + " in " + box.localName + "." + box.className);
				break;
			}
		}
	}
	return found.slice(0, 5);
})()`

// expectNoOverflow unfolds the page, and looks at it on a desktop and on a phone.
func (b *browser) expectNoOverflow() {
	b.t.Helper()
	b.evaluate(`document.querySelectorAll("details").forEach(details => details.open = true)`)
	for _, width := range []int{1400, 390} {
		b.emulate(width, "light")
		if found := b.evaluate(overflowingText); found != "" {
			b.t.Errorf("at %d px, text overflows: %s", width, found)
		}
	}
}
