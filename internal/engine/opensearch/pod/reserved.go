package pod

import (
	"slices"
	"strings"
)

// reserved holds settings, and groups of settings, that the function or the
// launcher decides.
var reserved = []string{
	"cluster.name", "cluster.initial_cluster_manager_nodes", "cluster.initial_master_nodes",
	"discovery.seed_hosts", "discovery.seed_providers", "discovery.type", "discovery.zen",
	"node.name", "node.roles", "node.master", "node.data", "node.ingest", "node.remote_cluster_client",
	"node.attr." + ZoneAttribute, "node.attr." + AttributeMember, "node.attr." + AttributePod, "node.attr." + AttributeHost,
	"node.max_local_storage_nodes",
	"path.home", "path.data", "path.logs",
	"network.host", "network.bind_host", "network.publish_host",
	"http.host", "http.bind_host", "http.publish_host", "http.port", "http.publish_port", "http.type",
	"transport.host", "transport.bind_host", "transport.publish_host", "transport.port", "transport.publish_port",
	"transport.tcp.port", "transport.type", "transport.profiles",
	"plugins.security.disabled", "plugins.security.ssl_only", "plugins.security.ssl_cert_reload_enabled",
	"plugins.security.ssl", "plugins.security.nodes_dn", "plugins.security.authcz.admin_dn",
	"plugins.security.allow_default_init_securityindex", "plugins.security.allow_unsafe_democertificates",
	"plugins.security.config_index_name", "plugins.security_config", "opendistro_security",
}

// tunable holds the settings in a reserved group that are the owner's all the same.
var tunable = []string{
	"plugins.security.ssl.http.enabled_protocols", "plugins.security.ssl.http.enabled_ciphers",
	"plugins.security.ssl.transport.enabled_protocols", "plugins.security.ssl.transport.enabled_ciphers",
}

// IsReserved reports whether a setting is Holdfast's to decide, and not the owner's.
func IsReserved(name string) bool {
	return !slices.Contains(tunable, name) && slices.ContainsFunc(reserved, func(r string) bool {
		return name == r || strings.HasPrefix(name, r+".")
	})
}

// IsRemovedIn3 reports whether a setting of 2.x is known to keep a node of 3.x from starting.
func IsRemovedIn3(name string) bool {
	removed := []string{
		"compatibility.override_main_response_version", "knn.plugin.enabled",
		"plugins.sql.delete.enabled", "opendistro.sql", "opendistro.ppl", "opendistro.query",
	}
	return slices.ContainsFunc(removed, func(r string) bool { return name == r || strings.HasPrefix(name, r+".") })
}
