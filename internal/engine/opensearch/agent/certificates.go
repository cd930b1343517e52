package agent

import (
	"context"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"os"
	"time"

	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

const (
	serverCert = opensearchpod.ServerTLSDir + "/tls.crt"
	serverKey  = opensearchpod.ServerTLSDir + "/tls.key"
	memberCert = opensearchpod.MemberTLSDir + "/tls.crt"
	memberKey  = opensearchpod.MemberTLSDir + "/tls.key"
	memberCA   = opensearchpod.MemberTLSDir + "/ca.crt"
)

// awaitCertificates waits for a renewal where OpenSearch would exit, for the
// kubelet's back-off would then keep it down for minutes after the renewal.
func (p Pod) awaitCertificates(ctx context.Context) error {
	return p.await(ctx, "valid certificates", func() error {
		for _, file := range []string{memberCA, memberCert, serverCert} {
			if err := checkDates(p.path(file), time.Now()); err != nil {
				return err
			}
		}
		return nil
	})
}

// checkDates covers every certificate in a file, as the security plugin does.
func checkDates(file string, now time.Time) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		// What Go cannot parse is for OpenSearch to judge.
		cert, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			continue
		}
		if now.Before(cert.NotBefore) || now.After(cert.NotAfter) {
			return fmt.Errorf("%s in %s is valid only from %s to %s",
				cert.Subject, file, cert.NotBefore.Format(time.RFC3339), cert.NotAfter.Format(time.RFC3339))
		}
	}
	return nil
}
