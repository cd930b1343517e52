package agent

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"

	mariadbpod "holdfast.dev/holdfast/internal/engine/mariadb/pod"
)

// pluginOption matches a line that loads a library, as the function writes it.
var pluginOption = regexp.MustCompile(`(?m)^` + mariadbpod.SettingPlugins + `="(?:\w+=)?(\w+)(?:\.so)?"$`)

// checkPlugins names those that were asked for and are not there. The server only
// logs that, and would run on with no audit trail.
func checkPlugins(c conn) error {
	options, err := os.ReadFile(optionFile)
	asked := pluginOption.FindAllStringSubmatch(string(options), -1)
	if len(asked) == 0 {
		return err
	}
	loaded, err := c.rows("SELECT PLUGIN_LIBRARY FROM information_schema.PLUGINS")
	if err != nil {
		return err
	}
	for _, m := range asked {
		if !slices.ContainsFunc(loaded, func(r row) bool { return r["PLUGIN_LIBRARY"] == m[1]+".so" }) {
			err = errors.Join(err, fmt.Errorf("plugin %q: the image lacks it, or the pod's log says why it is not loaded", m[1]))
		}
	}
	return err
}
