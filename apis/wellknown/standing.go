package wellknown

// Reasons of Degraded for a setting that a running service may keep, and that a new
// service would be refused.
const (
	ReasonLeftOpen           = "LeftOpen"
	ReasonMetadataNotAllowed = "MetadataNotAllowed"
)

// IsStanding reports whether a reason of Degraded describes a lasting risk in how a
// service is set up, and not a fault. Rollouts do not wait for such a risk: it may
// never end, and the rollout may be its remedy. Degraded gives it as the reason only
// if there is no fault.
func IsStanding(reason string) bool {
	switch reason {
	case ReasonSharedNode, ReasonRestartForSafety, ReasonDeadLettersUnflushed, ReasonLeftOpen, ReasonMetadataNotAllowed:
		return true
	}
	return false
}
