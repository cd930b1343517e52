_meta: {type: internalusers, config_version: 2}
