package topology

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/record"
)

// Both providers may set routes and roles, and one of them may be slow. So each such write
// carries the epoch that it was decided for, and is a compare-and-swap that never lowers it.
const annotationEpoch = "holdfast.dev/epoch"

// EpochOf returns the epoch for which a Service's route or a pod's role was set, or zero.
func EpochOf(o metav1.Object) int64 {
	epoch, _ := strconv.ParseInt(o.GetAnnotations()[annotationEpoch], 10, 64) // Absent is 0.
	return epoch
}

func epochAnnotation(epoch int64) map[string]string {
	if epoch == 0 {
		return nil
	}
	return map[string]string{annotationEpoch: strconv.FormatInt(epoch, 10)}
}

// mayWriteFor ends in a conflict if o was written for a later epoch, by a provider that has a
// later record. If the record is as it was read, that epoch is from a history that has been lost.
func (c *Cluster) mayWriteFor(ctx context.Context, o metav1.Object, epoch int64) error {
	if EpochOf(o) <= epoch {
		return nil
	}
	now, err := kube.Find[corev1.ConfigMap](ctx, c.Live, c.key(record.Name(c.Key.Name)))
	if err != nil {
		return fmt.Errorf("cannot read the record: %w", err)
	}
	if now != nil && (c.stored == nil || now.ResourceVersion != c.stored.ResourceVersion) {
		return kerrors.NewConflict(corev1.Resource("configmaps"), now.Name, errors.New("the record has moved on"))
	}
	return nil
}
