package pod

import "strings"

// UserRolePrefix starts the name of the role that belongs to an OpenSearchUser.
// The username follows it.
const UserRolePrefix = "holdfast-user-"

// IsPluginIndex reports whether an index is one that OpenSearch or a plugin keeps
// for itself. Names with a leading dot are reserved for those, and for the indices
// behind a data stream.
func IsPluginIndex(name string) bool {
	if strings.HasPrefix(name, ".") {
		return !strings.HasPrefix(name, ".ds-")
	}
	// Query insights and the audit log make these with no client's doing.
	return strings.HasPrefix(name, "top_queries-") || strings.HasPrefix(name, "security-auditlog-")
}
