_meta: {type: nodesdn, config_version: 2}
