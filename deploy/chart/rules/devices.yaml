# The exporter stores nothing, so a new one does not know of a device that has left the Node's capacity too. These rules
# remember it for KubeletDeviceLost. A finding's subject is the device's ID or, where that is unknown, its resource.
name: podresources-node
rules:
- record: node_resource:podresources_devices_offered:sum
  expr: |
    sum by (cluster, node, resource) (max without (instance) (podresources_numa_allocatable{${selector}, unit="integer"}))
    and on (cluster, node) (podresources_finding{${selector}, kind="device_lost"} or node_subject:podresources_device_lost:remembered)

# A finding that went with its exporter. This comes before the next rule, and so reads that rule's previous result.
# It ends when the new exporter reports the subject itself, when the device is back, or when the node has no exporter.
- record: node_subject:podresources_device_lost:remembered
  expr: |
    max by (cluster, node, subject) (
      node_subject:podresources_device_lost:remembered{node!~"${forgetLostDevicesOn}"}
      or node_subject:podresources_device_lost:reported{node!~"${forgetLostDevicesOn}"}
      and on (cluster, node) node:podresources_exporter_restarting:info
    )
    and on (cluster, node) (podresources_source_up{${selector}, source="podresources"} or node:podresources_exporter_restarting:info)
    unless on (cluster, node, subject) (
      podresources_finding{${selector}, kind="device_lost"}
      or label_replace(podresources_device_info{${selector}}, "subject", "$1", "device_id", "(.*)")
      or node_subject:podresources_device_lost:remembered
        <= on (cluster, node, subject) group_left ()
        max by (cluster, node, subject) (label_replace(node_resource:podresources_devices_offered:sum, "subject", "$1", "resource", "(.*)"))
      or node_subject:podresources_device_lost:remembered{subject!~".+/.+"}
        == on (cluster, node) group_left () sum by (cluster, node) (node_resource:podresources_devices_offered:sum)
    )

# The value is the count of devices that shows the loss to be mended. For a resource, that is one more of it than now.
# For an ID it is the node's total before the loss, since a replacement has another ID.
- record: node_subject:podresources_device_lost:reported
  expr: |
    sum by (cluster, node, subject) (
      group by (cluster, node, subject) (podresources_finding{${selector}, kind="device_lost", subject=~".+/.+"})
      or label_replace(node_resource:podresources_devices_offered:sum, "subject", "$1", "resource", "(.*)")
      and on (cluster, node, subject) podresources_finding{${selector}, kind="device_lost"}
    )
    or group by (cluster, node, subject) (podresources_finding{${selector}, kind="device_lost"})
    * on (cluster, node) group_left () sum by (cluster, node) (
      group by (cluster, node, subject) (podresources_finding{${selector}, kind="device_lost"})
      or node_resource:podresources_devices_offered:sum
    )
