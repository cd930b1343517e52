package v1alpha1

// ReplacementSpec is for a service whose members hold copies of each other's data.
type ReplacementSpec struct {
	// ReplaceMemberAfter is how long a member's node may be down before the member
	// is rebuilt on another, or Never. The default is 10m.
	// +kubebuilder:validation:MaxLength=16
	// +kubebuilder:validation:XValidation:rule="self == 'Never' || self.matches('^([0-9]{1,4}[hms]){1,3}$') && duration(self) >= duration('10s')",message="write a duration of at least 10s, such as 30m, or Never"
	// +optional
	ReplaceMemberAfter string `json:"replaceMemberAfter,omitempty"`
}
