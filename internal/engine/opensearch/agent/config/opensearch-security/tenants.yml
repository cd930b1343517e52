_meta: {type: tenants, config_version: 2}
