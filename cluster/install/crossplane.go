package install

import (
	"context"
	"fmt"
)

const (
	crossplaneCharts  = "https://charts.crossplane.io/stable"
	crossplaneVersion = "2.4.3"
)

// InstallCrossplane takes the makers' chart, unless chart names another.
func (c *Cluster) InstallCrossplane(ctx context.Context, chart string, values ...string) error {
	args := []string{"upgrade", "--install", "crossplane", chart}
	if chart == "" {
		args = append(args[:3], "crossplane", "--repo", crossplaneCharts, "--version", crossplaneVersion)
	}
	args = append(args, "--namespace", Namespace, "--create-namespace", "--wait", "--timeout", patience.String())
	if _, err := c.discovery.ServerResourcesForGroupVersion("security.openshift.io/v1"); err == nil {
		// The chart names a user, and OpenShift admits only the one that it assigns.
		for _, pod := range []string{"securityContextCrossplane", "securityContextRBACManager"} {
			args = append(args, "--set", fmt.Sprintf("%[1]s.runAsUser=null,%[1]s.runAsGroup=null", pod))
		}
	}
	for _, file := range values {
		args = append(args, "--values", file)
	}
	return run(ctx, nil, "helm", args...)
}
