package topology

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"holdfast.dev/holdfast/apis/managed/v1alpha1"
	"holdfast.dev/holdfast/apis/wellknown"
	"holdfast.dev/holdfast/internal/controller/disruption"
)

// budgets names all of a cluster's disruption budgets, which are closed and opened together.
func budgets(spec v1alpha1.TopologyParameters) []string {
	if spec.Budget == "" {
		return spec.Budgets
	}
	return slices.Concat([]string{spec.Budget}, spec.Budgets)
}

func (c *Cluster) observeBudgets(ctx context.Context) error {
	c.BudgetClosed = true
	for _, name := range budgets(c.Spec) {
		mr := &v1alpha1.PodDisruptionBudget{}
		if err := c.cached(ctx, name, mr); err != nil {
			return fmt.Errorf("cannot observe the disruption budget: %w", err)
		}
		switch why := mr.Annotations[wellknown.AnnotationHoldClosed]; {
		case mr.Name == "":
		case why == "":
			c.BudgetClosed, c.budgetSkipped = false, true
		default:
			// The budget has been asked to close already, so this only reads whether it has.
			closed, err := disruption.CloseBudget(ctx, c.Client, c.key(name), why)
			if err != nil {
				return err
			}
			c.BudgetHeld, c.BudgetClosed = true, c.BudgetClosed && closed
		}
	}
	return nil
}

func (c *Cluster) closeBudgets(ctx context.Context, why string) error {
	c.BudgetHeld, c.budgetSkipped = true, false
	all := true
	for _, name := range budgets(c.Spec) {
		closed, err := disruption.CloseBudget(ctx, c.Client, c.key(name), cmp.Or(why, "a member is being taken down"))
		if err != nil {
			return err
		}
		all = all && closed
	}
	c.BudgetClosed = all
	return nil
}

func (c *Cluster) openBudgets(ctx context.Context) error {
	c.BudgetHeld, c.BudgetClosed = false, false
	for _, name := range budgets(c.Spec) {
		if err := disruption.OpenBudget(ctx, c.Client, c.key(name)); err != nil {
			return err
		}
	}
	return nil
}
