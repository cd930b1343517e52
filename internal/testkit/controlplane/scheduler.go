package controlplane

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"k8s.io/client-go/tools/clientcmd"
	clientcmdapi "k8s.io/client-go/tools/clientcmd/api"
)

// RunScheduler runs the real kube-scheduler until the test ends. The stand-in
// leaves it the pods that have AnnotationIgnore. The test supplies the nodes.
func (p *Plane) RunScheduler(t testing.TB) {
	t.Helper()
	path := filepath.Join(os.Getenv("KUBEBUILDER_ASSETS"), "kube-scheduler")
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		t.Skip("needs kube-scheduler in KUBEBUILDER_ASSETS")
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	if err := clientcmd.WriteToFile(clientcmdapi.Config{
		Clusters:       map[string]*clientcmdapi.Cluster{"test": {Server: p.Config.Host, CertificateAuthorityData: p.Config.CAData}},
		AuthInfos:      map[string]*clientcmdapi.AuthInfo{"test": {ClientCertificateData: p.Config.CertData, ClientKeyData: p.Config.KeyData}},
		Contexts:       map[string]*clientcmdapi.Context{"test": {Cluster: "test", AuthInfo: "test"}},
		CurrentContext: "test",
	}, kubeconfig); err != nil {
		t.Fatalf("cannot write a kubeconfig: %v", err)
	}

	cmd := exec.CommandContext(t.Context(), path, "--kubeconfig="+kubeconfig, "--leader-elect=false", "--secure-port=0")
	dieWithParent(cmd)
	exited := make(chan struct{})
	go func() {
		// The parent-death signal follows the thread that forked.
		runtime.LockOSThread()
		defer close(exited)
		if log, err := cmd.CombinedOutput(); t.Context().Err() == nil {
			t.Errorf("kube-scheduler exited: %v\n%s", err, log)
		}
	}()
	t.Cleanup(func() { <-exited })
}
