# Passwords alone. The admin certificate is checked before any of this.
_meta: {type: config, config_version: 2}
config:
  dynamic:
    http: {anonymous_auth_enabled: false}
    authc:
      basic_internal_auth_domain:
        order: 0
        http_enabled: true
        http_authenticator: {type: basic, challenge: true}
        authentication_backend: {type: internal}
