package main

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestProgress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var screen strings.Builder
		bar := newProgress(&screen, "work")
		after := func(wait time.Duration) string {
			time.Sleep(wait)
			synctest.Wait()
			bar.mutex.Lock()
			defer bar.mutex.Unlock()
			defer screen.Reset()
			return screen.String()
		}
		bar.report(1, 4)
		if early := after(progressDelay - time.Millisecond); early != "" {
			t.Errorf("before a second: %q", early)
		}
		shown := after(time.Millisecond)
		if shown != "work [######                  ]  25%\r" {
			t.Errorf("after a second: %q", shown)
		}
		bar.finish()
		bar.finish()
		if rest := after(time.Minute); rest != strings.Repeat(" ", len(shown)-1)+"\r" {
			t.Errorf("at the end: %q", rest)
		}
	})
}
