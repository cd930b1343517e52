package controller

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

func TestFailure(t *testing.T) {
	t.Parallel()
	for want, end := range map[string]corev1.ContainerStateTerminated{
		"unknown setting [x]":                 {ExitCode: 1, Message: "unknown setting [x]\n"},
		"Error: Could not create the JVM.":    {ExitCode: 1, Message: "WARNING: a note\n\tat a.Frame(Error.java)\nError: Could not create the JVM.\n"},
		"checks failed; [1]: too few files":   {ExitCode: 78, Message: "checks failed\n[1]: too few files"},
		"it exited with code 1 (see its log)": {ExitCode: 1},
		"it ran out of memory":                {ExitCode: 137, Reason: "OOMKilled", Message: "a line of the log"},
		"it was killed (exit code 137)":       {ExitCode: 137, Message: "a line of the log"},
		"":                                    {ExitCode: 255, Reason: "Unknown"},
	} {
		if got := failure(&end); got != want {
			t.Errorf("Got %q, want %q.", got, want)
		}
	}
}

func TestAReportThatCannotBeReadMeansData(t *testing.T) {
	t.Parallel()
	for message, want := range map[string]bool{`{"hasData":false}`: false, `{"hasData":true}`: true, `{"hasD`: true, "": true} {
		pod := &corev1.Pod{Status: corev1.PodStatus{InitContainerStatuses: []corev1.ContainerStatus{{
			Name: opensearchpod.InitContainer, State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{Message: message}},
		}}}}
		if got := readPod(pod, time.Now()).Report.HasData; got != want {
			t.Errorf("%q is read as %t.", message, got)
		}
	}
}
