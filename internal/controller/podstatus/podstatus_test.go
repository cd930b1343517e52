package podstatus

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func podWith(t *testing.T, status string) *corev1.Pod {
	t.Helper()
	pod := &corev1.Pod{}
	if err := yaml.UnmarshalStrict([]byte(`{spec: {containers: [{name: db, resources: {limits: {memory: 1Gi}}}]},
  status: {containerStatuses: [{name: db, image: "db:2", `+status+`}]}}`), pod); err != nil {
		t.Fatal(err)
	}
	return pod
}

func TestObstacle(t *testing.T) {
	const unpulled = "the image db:2 cannot be pulled (not found)"
	for status, want := range map[string]string{
		`state: {waiting: {reason: ContainerCreating}}`:                                                                   "",
		`state: {terminated: {exitCode: 1}}`:                                                                              "",
		`state: {running: {}}, restartCount: 5, lastState: {terminated: {exitCode: 1}}`:                                   "",
		`state: {waiting: {reason: ErrImagePull, message: not found}}`:                                                    unpulled,
		`state: {waiting: {reason: ImagePullBackOff, message: 'Back-off pulling image "db:2": ErrImagePull: not found'}}`: unpulled,
		`state: {waiting: {reason: CreateContainerConfigError, message: no secret}}`:                                      "its container db cannot start (CreateContainerConfigError: no secret)",
		`state: {terminated: {exitCode: 2, reason: Error, message: password=x}}, restartCount: 1`:                         "its container db keeps exiting (Error, exit code 2: see its log)",
		`state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {reason: OOMKilled}}`:                      "its container db keeps exiting (OOMKilled, with a memory limit of 1Gi)",
	} {
		if got := Obstacle(podWith(t, status)); got != want {
			t.Errorf("%s: got %q, want %q", status, got, want)
		}
	}
}

func TestAKillIsReportedAfterTheContainerIsBack(t *testing.T) {
	pod := podWith(t, `state: {running: {}}, lastState: {terminated: {reason: OOMKilled, finishedAt: "2030-01-01T12:00:00Z"}}`)
	noon := time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)
	if got := OOMKill(pod, noon.Add(-time.Minute)); got != "its container db was OOMKilled, with a memory limit of 1Gi" {
		t.Errorf("got %q", got)
	}
	if got := OOMKill(pod, noon); got != "" {
		t.Errorf("an old kill: got %q", got)
	}
}
