_meta: {type: rolesmapping, config_version: 2}
