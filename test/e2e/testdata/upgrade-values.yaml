# A values file as a user of the released chart would keep it.
podLabels: {team: platform}
poll: {interval: 5s}
events: {enabled: true}
resources:
  limits: {memory: 200Mi}
prometheus:
  rules:
    alerts:
      KubeletDeviceLost: {severity: critical, for: 2m}
      PodCgroupDrift: {enabled: false}
