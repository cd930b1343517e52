# The provider writes to targets with its own rights, so an author must have them too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: holdfast-fleet-author
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [holdfast.dev], apiVersions: ["*"], resources: [fleetupdates], operations: [CREATE, UPDATE]}
  matchConditions:
  # Whoever may edit an update may stop it.
  - name: more-than-stopping
    expression: >-
      oldObject == null ||
      object.spec.state != oldObject.spec.state && object.spec.state == 'Run' ||
      ['targets', 'change', 'stages', 'skip'].exists(f, object.spec[?f] != oldObject.spec[?f]) ||
      object.metadata.?annotations[?'holdfast.dev/resume'] != oldObject.metadata.?annotations[?'holdfast.dev/resume']
  variables:
  - name: kinds
    expression: object.spec.targets.kinds
  # These two must agree with resourceOf in internal/controller/fleet.
  - name: groups
    expression: "variables.kinds.map(k, k.contains('.') ? k.split('.', 2)[1] : 'holdfast.dev')"
  - name: resources
    expression: "variables.kinds.map(k, k.split('.', 2)[0]).map(k, k == k.lowerAscii() ? k : k.lowerAscii() + 's')"
  - name: refusal
    expression: "request.userInfo.username + ' needs the verb patch, in every namespace, on '"
  validations:
  - expression: request.userInfo.username != 'system:serviceaccount:crossplane-system:provider-holdfast'
    message: the provider may not author an update, for it would lend its rights to whoever asked it
    reason: Forbidden
  - expression: size(variables.kinds) <= 10
    message: list at most 10 kinds
  # One for each kind: a loop would pass the API server's limit on the cost of an expression.
  - expression: size(variables.kinds) <= 0 || authorizer.group(variables.groups[0]).resource(variables.resources[0]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[0]
    reason: Forbidden
  - expression: size(variables.kinds) <= 1 || authorizer.group(variables.groups[1]).resource(variables.resources[1]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[1]
    reason: Forbidden
  - expression: size(variables.kinds) <= 2 || authorizer.group(variables.groups[2]).resource(variables.resources[2]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[2]
    reason: Forbidden
  - expression: size(variables.kinds) <= 3 || authorizer.group(variables.groups[3]).resource(variables.resources[3]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[3]
    reason: Forbidden
  - expression: size(variables.kinds) <= 4 || authorizer.group(variables.groups[4]).resource(variables.resources[4]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[4]
    reason: Forbidden
  - expression: size(variables.kinds) <= 5 || authorizer.group(variables.groups[5]).resource(variables.resources[5]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[5]
    reason: Forbidden
  - expression: size(variables.kinds) <= 6 || authorizer.group(variables.groups[6]).resource(variables.resources[6]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[6]
    reason: Forbidden
  - expression: size(variables.kinds) <= 7 || authorizer.group(variables.groups[7]).resource(variables.resources[7]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[7]
    reason: Forbidden
  - expression: size(variables.kinds) <= 8 || authorizer.group(variables.groups[8]).resource(variables.resources[8]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[8]
    reason: Forbidden
  - expression: size(variables.kinds) <= 9 || authorizer.group(variables.groups[9]).resource(variables.resources[9]).check('patch').allowed()
    messageExpression: variables.refusal + variables.kinds[9]
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: holdfast-fleet-author
spec:
  policyName: holdfast-fleet-author
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: holdfast-fleet-approver
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [holdfast.dev], apiVersions: ["*"], resources: [fleetapprovals], operations: [CREATE]}
  validations:
  # Crossplane holds every verb on a provider's kinds, and a Composition could use that.
  - expression: "!request.userInfo.username.startsWith('system:serviceaccount:crossplane-system:')"
    message: neither Crossplane nor a provider may approve
    reason: Forbidden
  - expression: authorizer.group('holdfast.dev').resource('fleetupdates').name(object.spec.fleetUpdate).check('approve').allowed()
    messageExpression: request.userInfo.username + ' needs the verb approve on the FleetUpdate ' + object.spec.fleetUpdate
    reason: Forbidden
  - expression: object.spec.approver == request.userInfo.username
    messageExpression: "'spec.approver must be your own name: write ' + request.userInfo.username"
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: holdfast-fleet-approver
spec:
  policyName: holdfast-fleet-approver
  validationActions: [Deny]
---
# An update's status holds its plan and the approvals that it has accepted.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: holdfast-fleet-status
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - {apiGroups: [holdfast.dev], apiVersions: ["*"], resources: [fleetupdates/status, fleetapprovals/status], operations: [UPDATE]}
  validations:
  - expression: request.userInfo.username == 'system:serviceaccount:crossplane-system:provider-holdfast'
    message: only Holdfast's provider may write this status
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: holdfast-fleet-status
spec:
  policyName: holdfast-fleet-status
  validationActions: [Deny]
