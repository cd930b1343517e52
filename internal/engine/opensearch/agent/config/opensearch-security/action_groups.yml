_meta: {type: actiongroups, config_version: 2}
