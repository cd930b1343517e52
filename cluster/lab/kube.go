//go:build linux

package main

import (
	"os"

	"github.com/go-logr/logr"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"holdfast.dev/holdfast/cluster/install"
)

func (l *lab) restConfig() (*rest.Config, error) {
	cfg, err := clientcmd.BuildConfigFromFlags("", l.kubeconfig())
	if err != nil {
		return nil, err
	}
	cfg.QPS = -1
	cfg.WarningHandler = rest.NoWarnings{}
	return cfg, nil
}

func (l *lab) client() (client.Client, error) {
	ctrl.SetLogger(logr.Discard())
	cfg, err := l.restConfig()
	if err != nil {
		return nil, err
	}
	return client.New(cfg, client.Options{})
}

func (l *lab) cluster() (*install.Cluster, error) {
	cfg, err := l.restConfig()
	if err != nil {
		return nil, err
	}
	return install.Connect(cfg, os.Stdout)
}
