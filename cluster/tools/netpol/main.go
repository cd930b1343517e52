//go:build linux

// Command netpol enforces NetworkPolicies on one of the lab's nodes. It is
// kube-router's controller for them, without its routing and its proxy.
package main

import (
	"errors"
	"log"
	"os"
	"sync"

	"github.com/cloudnativelabs/kube-router/v2/pkg/controllers/netpol"
	"github.com/cloudnativelabs/kube-router/v2/pkg/healthcheck"
	"github.com/cloudnativelabs/kube-router/v2/pkg/options"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: netpol KUBECONFIG NODE")
	}
	log.Fatal(enforce(os.Args[1], os.Args[2]))
}

func enforce(kubeconfig, node string) error {
	rest, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	if err != nil {
		return err
	}
	kube, err := kubernetes.NewForConfig(rest)
	if err != nil {
		return err
	}
	config := options.NewKubeRouterConfig()
	config.HostnameOverride, config.EnableIPv4, config.ClusterIPCIDRs = node, true, []string{"10.96.0.0/16"}
	tables, sets, err := netpol.NewIPTablesHandlers(config)
	if err != nil {
		return err
	}

	all := informers.NewSharedInformerFactory(kube, 0)
	pods, namespaces, policies := all.Core().V1().Pods().Informer(), all.Core().V1().Namespaces().Informer(), all.Networking().V1().NetworkPolicies().Informer()
	all.Start(nil)
	all.WaitForCacheSync(nil)
	c, err := netpol.NewNetworkPolicyController(kube, config, pods, policies, namespaces, new(sync.Mutex), tables, sets)
	if err != nil {
		return err
	}
	_, err1 := pods.AddEventHandler(c.PodEventHandler)
	_, err2 := namespaces.AddEventHandler(c.NamespaceEventHandler)
	_, err3 := policies.AddEventHandler(c.NetworkPolicyEventHandler)
	if err := errors.Join(err1, err2, err3); err != nil {
		return err
	}

	beats := make(chan *healthcheck.ControllerHeartbeat)
	var running sync.WaitGroup
	running.Add(1)
	go c.Run(beats, nil, &running)
	// The controller blocks unless someone listens.
	for {
		<-beats
	}
}
