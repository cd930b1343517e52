_meta: {type: allowlist, config_version: 2}
config: {enabled: false, requests: {}}
