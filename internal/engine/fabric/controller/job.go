package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/kube"
	"holdfast.dev/holdfast/internal/controller/podstatus"
	fabricpod "holdfast.dev/holdfast/internal/engine/fabric/pod"
)

// labelMigration names the topology on a migration's Job and pod.
const labelMigration = "holdfast.dev/migration-of"

func (p *pass) jobs(ctx context.Context) ([]batchv1.Job, error) {
	jobs := &batchv1.JobList{}
	if err := p.Live.List(ctx, jobs, client.InNamespace(p.Key.Namespace), client.MatchingLabels{labelMigration: p.Key.Name}); err != nil {
		return nil, fmt.Errorf("cannot list Jobs: %w", err)
	}
	return slices.DeleteFunc(jobs.Items, func(j batchv1.Job) bool { return meta.WasDeleted(&j) || !writer(p.mg).Owner.Owns(&j) }), nil
}

func (p *pass) observeJob(ctx context.Context, s *Snapshot) error {
	if !s.migrating() && !s.StopRequested {
		return nil
	}
	var name string
	if m := s.Recorded.Migration; m != nil {
		name = m.Job
	}
	jobs, err := p.jobs(ctx)
	if err != nil {
		return err
	}
	for _, job := range jobs {
		if job.Name != name {
			s.Job.Others = true
			continue
		}
		s.Job.Exists = true
		s.Job.Ended, s.Job.Failure = outcomeOf(job)
	}

	pods := &corev1.PodList{}
	if err := p.Live.List(ctx, pods, client.InNamespace(p.Key.Namespace), client.MatchingLabels{labelMigration: p.Key.Name}); err != nil {
		return fmt.Errorf("cannot list the pods of Jobs: %w", err)
	}
	for _, pod := range pods.Items {
		s.Job.Busy = s.Job.Busy || !podstatus.Ended(&pod)
		for _, c := range pod.Status.ContainerStatuses {
			if c.Name != fabricpod.Engine || c.State.Waiting != nil || pod.Labels[batchv1.JobNameLabel] != name {
				continue
			}
			s.Job.Opened = versionOf(pod.Spec)
			if t := c.State.Terminated; t != nil && t.ExitCode != 0 {
				s.Job.Failure = fmt.Sprintf("upgrade-dbs exited with the code %d (%s)", t.ExitCode, exitOf(t).Why)
			}
		}
	}
	return nil
}

func outcomeOf(job batchv1.Job) (ended bool, failure string) {
	for _, c := range job.Status.Conditions {
		if c.Status != corev1.ConditionTrue {
			continue
		}
		if c.Type == batchv1.JobFailed {
			failure = cmp.Or(c.Message, c.Reason, "it gives no reason")
		}
		if c.Type == batchv1.JobComplete || c.Type == batchv1.JobFailed {
			ended = true
		}
	}
	return ended, failure
}

// launch runs the peer's own pod with another command, so that the Job has its
// version, its settings and its state database.
func (p *pass) launch(ctx context.Context, s Snapshot) error {
	name, template := s.Recorded.Migration.Job, p.set.Spec.Template.DeepCopy()
	template.Spec.RestartPolicy = corev1.RestartPolicyNever
	// A sidecar would never end, and neither would the Job.
	template.Spec.Containers = slices.DeleteFunc(template.Spec.Containers, func(c corev1.Container) bool { return c.Name != fabricpod.Engine })
	template.Annotations = kube.Merge(template.Annotations, map[string]string{"linkerd.io/inject": "disabled"})
	template.Labels = kube.Merge(template.Labels, map[string]string{"sidecar.istio.io/inject": "false"})
	for i := range template.Spec.Containers {
		c := &template.Spec.Containers[i]
		c.Args, c.Ports, c.ReadinessProbe = []string{fabricpod.CommandMigrate}, nil, nil
	}
	// Under another name, it is in no Service, budget or StatefulSet of the peer's.
	template.Labels = kube.Merge(template.Labels, map[string]string{wellknown.LabelName: fabricpod.Engine + "-migration", labelMigration: p.Key.Name})
	delete(template.Labels, wellknown.LabelStatefulSet)
	owner := writer(p.mg).Owner
	owner.Stamp(template)

	job := &batchv1.Job{
		ObjectMeta: metav1.ObjectMeta{Namespace: p.Key.Namespace, Name: name, Labels: template.Labels, OwnerReferences: p.ownerReferences()},
		Spec:       batchv1.JobSpec{Template: *template, BackoffLimit: new(int32(0))},
	}
	owner.Stamp(job)
	switch err := p.Client.Create(ctx, job); {
	case kerrors.IsForbidden(err), kerrors.IsInvalid(err), kerrors.IsBadRequest(err):
		// A quota or a policy would keep the peer stopped, and its organisation waiting, for good.
		return p.saveRecord(ctx, endMigration(s, fmt.Sprintf("it cannot be created (%s)", err), true).Action)
	case err != nil:
		return fmt.Errorf("cannot create Job %s: %w", name, err)
	}
	return nil
}

func (p *pass) deleteJobs(ctx context.Context) error {
	jobs, err := p.jobs(ctx)
	for i := range jobs {
		err = errors.Join(err, client.IgnoreNotFound(p.Client.Delete(ctx, &jobs[i], client.PropagationPolicy(metav1.DeletePropagationBackground))))
	}
	return err
}
