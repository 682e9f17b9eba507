package main

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/podresources/podresources-exporter/internal/simnode"
)

const (
	smallNode, largeNode = 110, 1100

	machineCPUs  = 128
	reservedCPUs = 4
	pinnedPods   = 60
)

func machine() simnode.Machine {
	return simnode.Machine{CPUs: machineCPUs, NUMANodes: 2, ReservedCPUs: reservedCPUs, MemoryPerNode: 256 * simnode.GiB}
}

// servicePod has two containers of 20 env values each, and one SR-IOV function. The first 60 pods also have two
// exclusive CPUs and pinned memory, and a load that gives the kernel something to count.
func servicePod(index int) simnode.Pod {
	env := make([]corev1.EnvVar, 20)
	for i := range env {
		env[i] = corev1.EnvVar{Name: fmt.Sprint("SETTING_", i), Value: strings.Repeat("v", 40)}
	}
	app := simnode.Container{Name: "app", Size: simnode.Guaranteed(100, 256*simnode.MiB), Env: env}
	numa := []int{index % 2}
	if index < pinnedPods {
		first := reservedCPUs + 2*index
		numa = []int{first / (machineCPUs / 2)}
		app.Size, app.CPUs = simnode.Guaranteed(2000, 256*simnode.MiB), simnode.CPURange(first, first+1)
		app.Memory = []simnode.MemoryBlock{{Resource: simnode.Memory, Bytes: 256 * simnode.MiB, NUMA: numa}}
		app.Load = simnode.Load{Millicores: 1500, Anonymous: 200 * simnode.MiB, Remote: simnode.MiB, ForeignTasks: 10}
	}
	address := fmt.Sprintf("0000:%02x:%02x.%d", 1+index>>8, index>>3&0x1f, index&7)
	app.Devices = []simnode.Device{{Resource: "example.com/sriov", ID: address, NUMA: numa}}
	return simnode.Pod{
		Namespace:  fmt.Sprint("team-", index%20),
		Name:       fmt.Sprintf("service-%04d-6c8b7d5f9-q4n7t", index),
		Containers: []simnode.Container{app, {Name: "proxy", Size: simnode.Guaranteed(50, 64*simnode.MiB), Env: env}},
	}
}

// resizablePod goes round the pods that have no exclusive CPUs, which are those that a kubelet lets be resized.
func resizablePod(turn int) simnode.Pod { return servicePod(pinnedPods + turn%(smallNode-pinnedPods)) }

func workload(count int) []simnode.Pod {
	pods := make([]simnode.Pod, count)
	for i := range pods {
		pods[i] = servicePod(i)
	}
	return pods
}

func kubeletConfig() string {
	return strings.Replace(simnode.DefaultConfig, "reservedSystemCPUs: 0-1", fmt.Sprint("reservedSystemCPUs: 0-", reservedCPUs-1), 1)
}
