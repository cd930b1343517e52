//go:build clients

package clients

import (
	"bufio"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	. "holdfast.dev/holdfast/cluster/testbed"
)

// Each program has poolThreads threads that insert ten rows a second through a pool. It prints
// "ok" or the error for each, and ends with its input.
const (
	poolThreads = 4

	hikariWriters = `import com.zaxxer.hikari.*; import java.nio.file.*;
class App { public static void main(String[] a) throws Exception { %s
	for (int i = 0; i < %d; i++) new Thread(() -> { while (true) {
		try (var c = pool.getConnection()) { c.createStatement().execute("INSERT INTO pooled VALUES ()"); System.out.println("ok"); }
		catch (java.sql.SQLException e) { System.out.println(e.getErrorCode() + " " + e.getMessage().lines().findFirst().get()); }
		java.util.concurrent.locks.LockSupport.parkNanos(100_000_000);
	} }).start();
	System.in.read(); System.exit(0); } }`

	alchemyWriters = `%s
import sys, threading, time
def write():
    while True:
        try:
            with engine.begin() as c: c.exec_driver_sql("INSERT INTO pooled VALUES ()")
            said = "ok"
        except Exception as e: said = str(e).splitlines()[0]
        os.write(1, (said + "\n").encode()); time.sleep(0.1)
import os
for _ in range(%d): threading.Thread(target=write, daemon=True).start()
sys.stdin.read(); os._exit(0)`
)

func TestPoolsInARollingRestart(t *testing.T) {
	if testing.Short() {
		t.Skip("three rolling restarts take minutes")
	}
	m := StartMariaDB(t, "{replicas: 3, storage: {size: 1Gi}}")
	login := Got(m.Login(t.Context(), ""))(t)
	Got(login.Stock(t.Context(), "host", "CREATE TABLE pooled (id SERIAL)"))(t)
	java := newApp(t, mariadbSecret, login, map[string]string{
		"App.java": fmt.Sprintf(hikariWriters, Snippets(t, "clients.md", "Java with HikariCP")[0], poolThreads),
	})
	python := newApp(t, mariadbSecret, login, map[string]string{"app.py": fmt.Sprintf(alchemyWriters, Snippets(t, "clients.md", "SQLAlchemy")[0], poolThreads)})
	const late = 10 * time.Second

	for _, c := range []struct {
		name             string
		late             time.Duration
		everywhere       bool
		reconnectsAtOnce bool
	}{
		{name: "OnTime", reconnectsAtOnce: true},
		{name: "ServiceLate", late: late, everywhere: true, reconnectsAtOnce: true},
		// The primary cannot see this, so attempts to connect fail too.
		{name: "ServiceLateOnlyForTheApp", late: late},
	} {
		t.Run(c.name, func(t *testing.T) {
			pools := map[string]*pool{
				"HikariCP":   startPool(t, java, "java -XX:TieredStopAtLevel=1 -cp $(ls /opt/java/{mysql-connector-j,HikariCP,slf4j}* | paste -sd:) App.java"),
				"SQLAlchemy": startPool(t, python, "python3 app.py"),
			}
			if c.late > 0 {
				m.DelayService(t, c.late, c.everywhere)
			}
			Must(t, m.Annotate(t.Context(), "holdfast.dev/restart="+c.name))
			Got(m.Kubectl(t.Context(), "", "wait", m.Ref(), "--timeout", "5m", "--for=jsonpath={.status.handled.restart}="+c.name))(t)
			// Not AwaitWhole: kube-proxy is held back on purpose.
			Must(t, Eventually(t.Context(), func() error { return m.Whole(t.Context()) }))
			for name, p := range pools {
				p.awaitRecovery(t)
				errs := p.errors()
				fmt.Printf("FIGURE %s, %s: %d errors for %d threads, and a longest gap of %.2f s\n", name, c.name, len(errs), poolThreads, p.longestGap().Seconds())
				refused := slices.ContainsFunc(errs, func(e string) bool { return strings.Contains(e, "1290") })
				if refused || c.reconnectsAtOnce && len(errs) > poolThreads {
					t.Errorf("%s saw %q", name, errs)
				}
			}
		})
	}
}

// A pool is what one of those programs has printed.
type pool struct {
	mu     sync.Mutex
	acks   Acks
	failed []string
	// streak counts the successes since the last error.
	streak int
}

func startPool(t *testing.T, a app, script string) *pool {
	t.Helper()
	p, cmd := &pool{}, a.command(t, script)
	input, output := Got(cmd.StdinPipe())(t), Got(cmd.StdoutPipe())(t)
	cmd.Cancel = input.Close
	Must(t, cmd.Start())
	var reading sync.WaitGroup
	t.Cleanup(func() { reading.Wait(); _ = cmd.Wait() })
	reading.Go(func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			p.mu.Lock()
			if p.streak++; lines.Text() == "ok" {
				p.acks = append(p.acks, Ack{At: time.Now()})
			} else {
				p.failed, p.streak = append(p.failed, lines.Text()), 0
			}
			p.mu.Unlock()
		}
	})
	p.awaitRecovery(t)
	return p
}

// awaitRecovery waits for so many further writes in a row that no thread can be failing.
func (p *pool) awaitRecovery(t *testing.T) {
	t.Helper()
	p.mu.Lock()
	p.streak = 0
	p.mu.Unlock()
	Must(t, Eventually(t.Context(), func() error {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.streak < 30*poolThreads {
			return fmt.Errorf("%d writes in a row, after %q", p.streak, p.failed)
		}
		return nil
	}))
}

func (p *pool) errors() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.failed)
}

func (p *pool) longestGap() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.acks.LongestGap(time.Time{})
}
