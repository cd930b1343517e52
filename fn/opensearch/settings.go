package opensearch

import (
	"errors"
	"maps"
	"strings"

	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/fn/service"
	opensearchpod "holdfast.dev/holdfast/internal/engine/opensearch/pod"
)

var errReserved = service.ErrReserved

// settings are values of a YAML file by their dotted names. Each is a string, a
// number, a boolean or a list of those.
type settings map[string]any

// with returns s with others laid over it.
func (s settings) with(others settings) settings {
	out := settings{}
	maps.Copy(out, s)
	maps.Copy(out, others)
	return out
}

func (s settings) file(c *service.Cluster) string {
	b, err := yaml.Marshal(s)
	c.Fail(err)
	return string(b)
}

func checkNodeSetting(name string) error {
	// Drains and restarts work through settings with holdfast_ in their names.
	if opensearchpod.IsReserved(name) || strings.Contains(name, ".holdfast_") {
		return errReserved
	}
	return nil
}

var (
	nodeRules       = service.SettingRules{Name: checkNodeSetting, Text: checkText}
	dashboardsRules = service.SettingRules{Name: checkDashboardsSetting, Text: checkText, Records: true}
)

func checkText(value string) error {
	// Neither OpenSearch nor Dashboards has a way to escape this.
	if strings.Contains(value, "${") {
		return errors.New("${ would be replaced by a variable: write the value itself")
	}
	return nil
}
