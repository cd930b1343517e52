//go:build e2e

package e2e

import (
	"archive/tar"
	"bufio"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	. "holdfast.dev/holdfast/cluster/testbed"
	"holdfast.dev/holdfast/internal/cli/status"
)

// plugin is installed from the working tree, so that it tests what has been edited.
func plugin(t *testing.T) *Plugin { return NewPlugin(t, For(t), InstallPlugin(t, Root())) }

func long(t *testing.T) {
	t.Helper()
	if testing.Short() {
		t.Skip("is left out with -short")
	}
}

func TestThePluginSeesAndSteersAMariaDB(t *testing.T) {
	ctx, p := t.Context(), plugin(t)
	m, claim := p.MariaDB("MariaDBClaim", "orders"), Got(Example("mariadb-claim.yaml"))(t)
	Must(t, p.Apply(ctx, claim))
	Must(t, m.AwaitApplied(ctx))
	agreesWithRender(t, p, claim)

	p.Says(0, "status", "orders mariadb 10.11.19 3/3 Healthy")
	p.Says(0, "status orders", "Healthy, 3 of 3 members ready", "orders-mariadb-1 Ready 0s", "% (shared) standard Ready", "server-tls")
	watched := watchStatus(t, p)
	p.Says(0, "switchover orders --to 1", "is now orders-mariadb-1")
	watched("orders-mariadb-1", "primary")

	sql := func(statements string, flags ...string) string {
		out, aside, _ := p.Try(statements, append(append([]string{"connect", "orders"}, flags...), "--", "--skip-column-names")...)
		return strings.TrimSpace(out + aside)
	}
	for got, want := range map[string]string{
		sql("SELECT @@hostname, DATABASE(), CURRENT_USER()"):           "orders-mariadb-1\torders\towner@%",
		sql("SELECT @@read_only, CURRENT_USER()", "--replica"):         "1\towner@%",
		sql("SELECT @@hostname, CURRENT_USER()", "--account", "admin"): "orders-mariadb-1\tadmin@%",
	} {
		if got != want {
			t.Errorf("connect: got %q, want %q", got, want)
		}
	}

	p.Says(0, "pause orders", "Paused")
	if !Got(m.Topology(ctx))(t).Spec.ForProvider.Paused {
		t.Error("pause returned before the provider was told")
	}
	p.Says(0, "status orders", "Paused", "kubectl holdfast resume mariadb/orders")
	p.Says(0, "resume orders", "Resumed")

	agreesWithPlan(t, p, m.Claim, claim, []edit{
		{spec: `{"storage": {"size": "2Gi"}, "config": {"back_log": 99}}`, steps: 3},
		{spec: `{"version": "99"}`, refused: true},
	})
	reportHasNoSecret(t, p, m.Claim, "", "-admin")
}

// watchStatus returns a function that waits for a line of status --watch.
func watchStatus(t *testing.T, p *Plugin) func(words ...string) {
	cmd := p.Command("status", "orders", "--watch")
	out := Got(cmd.StdoutPipe())(t)
	Must(t, cmd.Start())
	return func(words ...string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), Patience)
		defer func() { cancel(); _ = cmd.Wait() }()
		context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if line := lines.Text(); strings.HasPrefix(line, words[0]) && strings.HasSuffix(line, words[1]) {
				return
			}
		}
		t.Fatalf("status --watch never showed %q", words)
	}
}

func reportHasNoSecret(t *testing.T, p *Plugin, c *Claim, accounts ...string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "report.tar.gz")
	p.Says(0, "report "+c.Name+" --file "+file, "Wrote")
	f := Got(os.Open(file))(t)
	defer f.Close()
	var all strings.Builder
	for files := tar.NewReader(Got(gzip.NewReader(f))(t)); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		Must(t, err)
		fmt.Fprintf(&all, "%s\n%s\n", header.Name, Got(io.ReadAll(files))(t))
	}
	for _, want := range []string{"Left out:\nnothing", "/status.yaml", "/record/", "/managed/statefulset/", "/native/pod/", "/events.txt", "/logs/" + c.Base()} {
		if !strings.Contains(all.String(), want) {
			t.Errorf("the report has no %q", want)
		}
	}
	secrets := []string{"PRIVATE KEY", "hunter2"}
	for _, account := range accounts {
		secrets = append(secrets, Got(c.Login(t.Context(), account))(t)["password"])
	}
	for _, secret := range secrets {
		if strings.Contains(all.String(), secret) {
			t.Errorf("the report has %q", secret)
		}
	}
}

func TestThePluginBacksUpRestartsAndRollsAFleet(t *testing.T) {
	long(t)
	clone := filepath.Join(t.TempDir(), "holdfast")
	Must(t, exec.CommandContext(t.Context(), "git", "clone", "--quiet", Root(), clone).Run())
	ctx, b := t.Context(), For(t)
	p := NewPlugin(t, b, InstallPlugin(t, clone))
	for _, file := range Got(filepath.Glob(filepath.Join(clone, "examples", "*.yaml")))(t) {
		if _, aside, code := p.Try("", "render", file); code != 0 {
			t.Errorf("%s: %s", file, aside)
		}
	}
	p.As("").Says(0, "images", "/provider-holdfast:", "docker.io/library/mariadb:10.11.19")

	bucket := NewBucket(t, b)
	m := ApplyMariaDB(t, b, "orders", `{replicas: 2, durability: BestEffort, storage: {size: 1Gi}, env: [{name: MINE, value: hunter2}], backup: {schedule: "0 3 * * *", s3: `+bucket.Destination()+"}}")
	Must(t, m.AwaitApplied(ctx))
	Got(m.AwaitBackups(ctx))(t)
	p.Says(0, "backup orders", "Backed up mariadb/orders as")
	p.Says(0, "status orders", "restorable from")

	t.Log("A replica whose applier waits for a lock shows its lag")
	_, replicas, err := m.Roles(ctx)
	Must(t, err)
	Got(m.Query(ctx, "CREATE TABLE t (n INT PRIMARY KEY)"))(t)
	reads(t, Got(m.Login(ctx, ""))(t), "read-host", "SELECT COUNT(*) FROM t", "0")
	held := make(chan error)
	go func() { held <- failure(m.AsRoot(ctx, replicas[0].Name, "FLUSH TABLES WITH READ LOCK; DO SLEEP(10)")) }()
	Must(t, Eventually(ctx, func() error {
		Got(m.Query(ctx, "INSERT INTO t SELECT COUNT(*) FROM t"))(t)
		var r status.Report
		p.JSON(&r, "", "status", "orders")
		for _, member := range r.Members {
			if member.LagSeconds != nil && *member.LagSeconds >= 2 {
				return nil
			}
		}
		return fmt.Errorf("no lag in %+v", r.Members)
	}))
	Must(t, <-held)
	Must(t, m.AwaitWhole(ctx))

	before := Got(m.Pods(ctx))(t)
	p.Says(0, "restart orders", "Restarted")
	for i, pod := range Got(m.Pods(ctx))(t) {
		if pod.UID == before[i].UID {
			t.Errorf("restart returned before %s was replaced", pod.Name)
		}
	}
	reportHasNoSecret(t, p, m.Claim, "", "-admin")
	Must(t, bucket.SetFull(ctx, true))
	p.Says(1, "backup orders", "no backup was completed")
	Must(t, bucket.SetFull(ctx, false))
	p.Says(0, "backup orders")
	rollsAFleet(t, b, p)
}

func rollsAFleet(t *testing.T, b *Bed, p *Plugin) {
	ctx, admin, approver := t.Context(), p.As(""), p.As("approver")
	Got(b.Kubectl(ctx, "", "create", "clusterrolebinding", b.Namespace, "--clusterrole", "holdfast:fleet-approver", "--user", "approver"))(t)
	t.Cleanup(func() { Got(b.Kubectl(context.WithoutCancel(ctx), "", "delete", "clusterrolebinding", b.Namespace))(t) })
	start := func(name, value string) *FleetUpdate {
		u := StartFleetUpdate(t, b, name, "kinds: [MariaDBClaim, MariaDBInstance]", "state: Plan, change: {spec: {config: {max_connections: "+value+"}}}, stages: [{name: all, approval: true}]")
		Got(u.Await(ctx, "Planned", ""))(t)
		approver.Says(3, "fleet approve "+u.Name, "waits for no approval")
		admin.Says(0, "fleet resume "+u.Name, "is Running")
		Got(u.Await(ctx, "AwaitingApproval", ""))(t)
		return u
	}
	u := start("good", "222")
	admin.Says(0, "fleet pause "+u.Name, "is Paused")
	admin.Says(0, "fleet resume "+u.Name, "is Running")
	approver.Says(0, "fleet status "+u.Name, "fleet approve "+u.Name, "--stage all")
	approver.Says(3, "fleet approve --plan 0000 "+u.Name, "not the one you named")
	approver.Says(3, "fleet approve --stage all --when after "+u.Name, "waits before")
	p.Says(1, "fleet approve "+u.Name, "forbidden")
	approver.Says(0, "fleet approve --stage all "+u.Name, "Accepted", "as approver")
	Got(u.Await(ctx, "Succeeded", "1 updated"))(t)
	approver.Says(0, "fleet status "+u.Name, "by approver")

	u = start("bad", "223")
	approver.Says(0, "fleet reject "+u.Name, "Accepted: reject")
	approver.Says(0, "fleet status", u.Name+" Rejected")
	admin.Says(3, "fleet resume "+u.Name, "has ended")
}
