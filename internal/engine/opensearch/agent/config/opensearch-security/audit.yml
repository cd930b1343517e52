# Nothing is logged until the owner sets plugins.security.audit.type.
_meta: {type: audit, config_version: 2}
config:
  enabled: true
  audit: {log_request_body: false}
  compliance: {enabled: false}
