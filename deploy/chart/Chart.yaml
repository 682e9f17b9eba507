apiVersion: v2
name: podresources-exporter
description: Metrics and traces for the devices, CPUs and memory that pods hold, and for in-place resizes
type: application
version: 0.4.0
appVersion: dev
kubeVersion: ">=1.27.0-0"
