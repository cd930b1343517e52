package topology

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/agent/volumestats"
)

const gib = 1 << 30

func claimOf(request, capacity, growTo string) *corev1.PersistentVolumeClaim {
	c := &corev1.PersistentVolumeClaim{}
	c.Annotations = map[string]string{wellknown.AnnotationGrowTo: growTo}
	c.Spec.Resources.Requests = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(request)}
	c.Status.Capacity = corev1.ResourceList{corev1.ResourceStorage: resource.MustParse(capacity)}
	return c
}

// full is a file system of 10 GiB.
func full(percent, bytesPerSecond int64) volumestats.Usage {
	return volumestats.Usage{Used: percent * gib / 10, Free: (100 - percent) * gib / 10, Rate: bytesPerSecond}
}

func TestWhenAndHowFarAVolumeGrows(t *testing.T) {
	plain := claimOf("10Gi", "10Gi", "")
	for reason, tc := range map[string]struct {
		usage    volumestats.Usage
		reserved float64
		claim    *corev1.PersistentVolumeClaim
		limit    int64
		fixed    bool
		want     string
	}{
		"There is room.":                            {full(79, 0), 0, plain, 100, false, ""},
		"A slow fill adds half.":                    {full(81, 100), 0, plain, 100, false, "15Gi"},
		"One that ends within a day doubles it.":    {full(81, 100<<10), 0, plain, 100, false, "20Gi"},
		"A fast one grows it early.":                {full(51, 10<<20), 0, plain, 100, false, "20Gi"},
		"A short import into an empty one does not": {full(30, 100<<20), 0, plain, 100, false, ""},
		"What the engine cannot fill is no room.":   {full(70, 0), 0.15, plain, 100, false, "15Gi"},
		"The limit is the last step.":               {full(81, 0), 0, plain, 12, false, "12Gi"},
		"At the limit there is still time.":         {full(81, 0), 0, plain, 10, false, "VolumeAtLimit"},
		"The class cannot.":                         {full(81, 0), 0, plain, 100, true, "VolumeCannotGrow"},
		"It is asked for once.":                     {full(85, 0), 0, claimOf("10Gi", "10Gi", "15Gi"), 100, false, ""},
		"A growth that does not come is a risk.":    {full(91, 0), 0, claimOf("10Gi", "10Gi", "15Gi"), 100, false, "VolumeCannotGrow"},
		"The driver is at it.":                      {full(85, 0), 0, claimOf("15Gi", "10Gi", "15Gi"), 100, false, ""},
		"The file system has yet to follow.":        {full(85, 0), 0, claimOf("15Gi", "15Gi", "15Gi"), 100, false, ""},
		"A lower limit takes a request back.":       {full(85, 0), 0, claimOf("20Gi", "10Gi", "20Gi"), 12, false, "12Gi"},
		"A node's own disk is not this volume.":     {full(85, 0), 0, claimOf("1Gi", "1Gi", ""), 100, false, "VolumeCannotGrow"},
		"An older agent does not measure.":          {volumestats.Usage{}, 0, plain, 100, false, wellknown.ReasonRestartForSafety},
	} {
		d := Disks{Usage: map[string]volumestats.Usage{"db-0": tc.usage}, Reserved: tc.reserved}
		var got string
		switch size, risk := d.growth("db-0", tc.claim, tc.limit*gib, !tc.fixed); {
		case risk != nil:
			got = risk.Reason
		case size > 0:
			got = binary(size).String()
		}
		if got != tc.want {
			t.Errorf("%s Got %q, want %q.", reason, got, tc.want)
		}
	}
}
