//go:build chaos

package chaos

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// The lab has no Dashboards. OpenSSL's test server stands in for it, in a copy of its pod.
func TestDashboardsIsReachedThroughItsIngress(t *testing.T) {
	const host = "logs" + OutsideDomain
	ctx, b := t.Context(), For(t)
	class, port := b.StartIngressController(t)
	o := b.OpenSearch(t, smallSearch("logs", fmt.Sprintf("dashboards: {expose: {host: %s, ingress: {className: %s}}}", host, class)))
	o.Create(t)
	deployment, secret := &appsv1.Deployment{}, &corev1.Secret{}
	o.Await(t, "the Deployment", func() error { return b.Get(ctx, b.Key(o.Base()+"-dashboards"), deployment) })

	pod := &corev1.Pod{ObjectMeta: deployment.Spec.Template.ObjectMeta, Spec: deployment.Spec.Template.Spec}
	pod.Namespace, pod.Name = b.Namespace, "stand-in"
	server := &pod.Spec.Containers[0]
	tlsDir := server.VolumeMounts[len(server.VolumeMounts)-1].MountPath
	server.Image = "docker.io/library/postgres:18.6-trixie"
	server.Command = []string{"/usr/lib/postgresql/18/bin/openssl", "s_server", "-www", "-accept", "5601", "-cert", tlsDir + "/tls.crt", "-key", tlsDir + "/tls.key"}
	Must(t, b.Create(ctx, pod))

	Must(t, Eventually(ctx, func() error { return b.Get(ctx, b.Key(o.Base()+"-dashboards-tls"), secret) }))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(secret.Data["ca.crt"])
	browser := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12}, DisableKeepAlives: true}}
	Must(t, Eventually(ctx, func() error {
		r, err := browser.Do(Got(http.NewRequestWithContext(ctx, http.MethodGet, "https://"+host+":"+port, http.NoBody))(t))
		if err != nil {
			return err
		}
		defer r.Body.Close()
		if r.StatusCode != http.StatusOK {
			return fmt.Errorf("the answer is %s", r.Status)
		}
		return nil
	}))
}
