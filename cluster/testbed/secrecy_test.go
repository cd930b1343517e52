package testbed

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"

	"holdfast.dev/holdfast/internal/engine/mariadb/pod/protocol"
)

func TestSecretsAreFoundInEveryForm(t *testing.T) {
	const password = `sword"fish/1`
	keyBody, vaultBody, certBody := strings.Repeat("k", 64), strings.Repeat("v", 64), strings.Repeat("c", 64)
	armour := func(kind, body string) string {
		return "-----BEGIN " + kind + "-----\n" + body + "\nend=\n-----END " + kind + "-----\n"
	}
	vault, _ := json.Marshal(map[string]string{"cert": armour("CERTIFICATE", certBody), "key": armour("EC PRIVATE KEY", vaultBody)})
	s := Secrets{}
	for key, value := range map[string]string{
		"password": password, "uri": "mysql://reporting:only-in-the-uri@db.shop.svc:3306", "AWS_SECRET_ACCESS_KEY": "bucket-key\n",
		"tls.key": armour("PRIVATE KEY", keyBody), "identity.json": string(vault), "main": "input { http {} }\noutput { stdout {} }",
		"host": "db.shop.svc", "username": "reporting", "ca.pem": armour("CERTIFICATE", certBody), "operations-uri": "https://peer:9443", "short": "hello",
	} {
		s.learn("db", key, value)
	}

	for text, key := range map[string]string{
		password:                                            "password",
		fmt.Sprintf("%q", password):                         "password",
		"//me:sword%22fish%2F1@db":                          "password",
		protocol.HashPassword([]byte(password)):             "password",
		base64.StdEncoding.EncodeToString([]byte(password)): "password",
		"only-in-the-uri":                                   "uri",
		"key=bucket-key;":                                   "AWS_SECRET_ACCESS_KEY",
		"near " + keyBody:                                   "tls.key",
		vaultBody:                                           "identity.json",
		`"input { http {} }\noutput { stdout {} }"`:         "main",

		"hello reporting at db.shop.svc:3306, https://peer:9443": "",
		armour("CERTIFICATE", certBody):                          "",
		"-----BEGIN PRIVATE KEY----- output { stdout {} }":       "",
	} {
		err := s.NotIn("the log", text)
		if (err == nil) != (key == "") || err != nil && !strings.HasPrefix(err.Error(), "the log shows the key "+key+" of Secret db") {
			t.Errorf("%q: got %v, want the key %q", text, err, key)
		}
	}
	if got := fmt.Sprint(s.NotIn("the log", "login "+password+" bucket-key")); strings.Contains(got, "fish") || strings.Count(got, "shows") != 2 {
		t.Errorf("each is to be told, and none shown: got %s", got)
	}
}

func TestTheLogOfAContainerThatCrashedIsRead(t *testing.T) {
	waiting, ended := corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{}}, corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
	pod := corev1.Pod{Status: corev1.PodStatus{
		InitContainerStatuses: []corev1.ContainerStatus{{Name: "agent", State: ended}},
		ContainerStatuses:     []corev1.ContainerStatus{{Name: "crashed", State: waiting, LastTerminationState: ended}, {Name: "new", State: waiting}},
	}}
	pod.Name = "p"
	if diff := cmp.Diff([][]string{{"logs", "p", "-c", "agent"}, {"logs", "p", "-c", "crashed", "--previous"}}, logsOf(pod)); diff != "" {
		t.Errorf("-want, +got:\n%s", diff)
	}
}
