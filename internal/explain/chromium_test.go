package explain

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// A browser is a tab of headless Chromium, driven by the DevTools protocol over a pair of pipes.
type browser struct {
	*testing.T
	requests io.Writer
	replies  *bufio.Reader
	session  string
	lastID   int
}

type object = map[string]any

func startBrowser(t *testing.T) *browser {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("this clicks on the page in chromium, which is not on the PATH")
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	cmd := exec.CommandContext(ctx, chromium, "--headless", "--remote-debugging-pipe", "--disable-gpu", "--disable-quic",
		"--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync",
		"--user-data-dir="+t.TempDir())
	if os.Geteuid() == 0 { // it does not start as root otherwise
		cmd.Args = append(cmd.Args, "--no-sandbox")
	}
	itsRequests, requests := pipe(t)
	replies, itsReplies := pipe(t)
	cmd.ExtraFiles = []*os.File{itsRequests, itsReplies}
	must(t, cmd.Start())
	must(t, itsReplies.Close())
	b := &browser{T: t, requests: requests, replies: bufio.NewReader(replies)}
	t.Cleanup(func() {
		defer cancel()
		must(t, requests.Close()) // which makes it quit
		must(t, cmd.Wait())
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Emulation.setDeviceMetricsOverride",
		object{"width": 1366, "height": 768, "deviceScaleFactor": 1, "mobile": false}, nil)
	return b
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func pipe(t *testing.T) (r, w *os.File) {
	r, w, err := os.Pipe()
	must(t, err)
	t.Cleanup(func() { _, _ = r.Close(), w.Close() })
	return r, w
}

func (b *browser) call(method string, params object, result any) {
	b.Helper()
	b.lastID++
	request, err := json.Marshal(object{"id": b.lastID, "sessionId": b.session, "method": method, "params": params})
	must(b.T, err)
	_, err = b.requests.Write(append(request, 0))
	must(b.T, err)
	reply := struct {
		ID     int
		Result any
		Error  object
	}{Result: result}
	for reply.ID != b.lastID {
		message, err := b.replies.ReadBytes(0)
		must(b.T, err)
		must(b.T, json.Unmarshal(message[:len(message)-1], &reply))
	}
	if reply.Error != nil {
		b.Fatalf("%s: %v", method, reply.Error)
	}
}

// eval returns the value of an expression, once the page has been drawn again.
func (b *browser) eval(expression string) any {
	b.Helper()
	const prelude = `(async () => {
		const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)];
		const onScreen = e => (box => e.checkVisibility() && box.top >= 0 && box.bottom <= innerHeight &&
			box.right <= innerWidth)(e.getBoundingClientRect());
		if (document.readyState != "complete") await new Promise(loaded => addEventListener("load", loaded));
		for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
		return `
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails object
	}
	b.call("Runtime.evaluate",
		object{"expression": prelude + expression + "})()", "awaitPromise": true, "returnByValue": true}, &reply)
	if reply.ExceptionDetails != nil {
		b.Fatalf("%s: %v", expression, reply.ExceptionDetails)
	}
	return reply.Result.Value
}

func (b *browser) want(expression string, want any) {
	b.Helper()
	if got := b.eval(expression); fmt.Sprint(got) != fmt.Sprint(want) {
		b.Errorf("%s is %v, want %v", expression, got, want)
	}
}

func (b *browser) open(page string) {
	b.Helper()
	path := filepath.Join(b.TempDir(), "page.html")
	must(b.T, os.WriteFile(path, []byte(page), 0o600))
	b.call("Page.navigate", object{"url": (&url.URL{Scheme: "file", Path: path}).String()}, nil)
}

// click uses the mouse, so it fails on an element that something else covers.
func (b *browser) click(element string) {
	b.Helper()
	b.eval(fmt.Sprintf(`onScreen(%[1]s) || %[1]s.scrollIntoView({block: "center"})`, element))
	box := b.eval(element + ".getClientRects()[0].toJSON()").(object)
	x, y := box["x"].(float64)+box["width"].(float64)/2, box["y"].(float64)+box["height"].(float64)/2
	for _, kind := range []string{"mousePressed", "mouseReleased"} {
		b.call("Input.dispatchMouseEvent", object{"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1}, nil)
	}
}

func (b *browser) press(key string) {
	b.call("Input.dispatchKeyEvent", object{"type": "keyDown", "key": key}, nil)
}

func (b *browser) setTheme(theme string) {
	b.call("Emulation.setEmulatedMedia",
		object{"features": []object{{"name": "prefers-color-scheme", "value": theme}}}, nil)
}

func (b *browser) screenshot(path string) {
	b.eval("0")
	var picture struct{ Data []byte }
	b.call("Page.captureScreenshot", object{}, &picture)
	must(b.T, os.WriteFile(path, picture.Data, 0o600))
}
