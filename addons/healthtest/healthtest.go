// Package healthtest reads an object as GitOps tools do: with kstatus itself, and
// with the health checks in addons. Only tests import it.
package healthtest

import (
	"encoding/json"
	"fmt"

	lua "github.com/yuin/gopher-lua"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/cli-utils/pkg/kstatus/status"
	"sigs.k8s.io/yaml"

	"holdfast.dev/holdfast/internal/testkit/controlplane"
)

// Read returns what kstatus and Argo CD make of u, as in "Current Healthy".
func Read(t controlplane.T, u *unstructured.Unstructured) string {
	t.Helper()
	result, err := status.Compute(u)
	if err != nil {
		t.Fatalf("kstatus cannot read %s: %v", u.GetKind(), err)
	}
	health, err := argo(controlplane.ReadFile(t, "addons", "argocd", "health.yaml"), u)
	if err != nil {
		t.Fatalf("Argo CD cannot read %s: %v", u.GetKind(), err)
	}
	return fmt.Sprint(result.Status, " ", health)
}

// argo is a stand-in for Argo CD. It has the same interpreter, and like Argo CD
// no string library.
func argo(configMap string, u *unstructured.Unstructured) (string, error) {
	var cm struct{ Data map[string]string }
	if err := yaml.Unmarshal([]byte(configMap), &cm); err != nil {
		return "", err
	}
	key := "resource.customizations.health." + u.GroupVersionKind().Group + "_" + u.GetKind()
	script, ok := cm.Data[key]
	if !ok {
		return "", fmt.Errorf("there is no key %s", key)
	}
	var obj any
	data, err := u.MarshalJSON()
	if err != nil {
		return "", err
	}
	if err := json.Unmarshal(data, &obj); err != nil {
		return "", err
	}

	l := lua.NewState(lua.Options{SkipOpenLibs: true})
	defer l.Close()
	lua.OpenBase(l)
	l.SetGlobal("obj", toLua(l, obj))
	if err := l.DoString(script); err != nil {
		return "", err
	}
	return l.GetField(l.Get(-1), "status").String(), nil
}

func toLua(l *lua.LState, v any) lua.LValue {
	switch v := v.(type) {
	case map[string]any:
		table := l.NewTable()
		for key, item := range v {
			table.RawSetString(key, toLua(l, item))
		}
		return table
	case []any:
		table := l.NewTable()
		for _, item := range v {
			table.Append(toLua(l, item))
		}
		return table
	case string:
		return lua.LString(v)
	case float64:
		return lua.LNumber(v)
	case bool:
		return lua.LBool(v)
	}
	return lua.LNil
}
