apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata: {name: gpu.example.com}
spec:
  selectors: [{cel: {expression: "device.driver == 'gpu.example.com'"}}]
  config: [{opaque: {driver: gpu.example.com, parameters: {sharing: none}}}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaimTemplate
metadata: {name: gpus, namespace: default}
spec:
  metadata: {labels: {app: trainer}}
  spec:
    devices:
      requests:
      - {name: main, exactly: {deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 2}}
      - {name: spare, firstAvailable: [{name: large, deviceClassName: gpu.example.com}]}
      constraints: [{requests: [main, spare/large], matchAttribute: gpu.example.com/model}]
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata: {name: gpu, namespace: default}
spec: {devices: {requests: [{name: all, exactly: {deviceClassName: gpu.example.com, allocationMode: All}}]}}
---
apiVersion: v1
kind: Pod
metadata: {name: trainer, namespace: default}
spec:
  resourceClaims: [{name: gpus, resourceClaimTemplateName: gpus}]
  resources: {requests: {cpu: 2}, limits: {memory: 8Gi}}
  containers:
  - {name: trainer, image: trainer:1, resources: {claims: [{name: gpus}], requests: {cpu: 1}, limits: {memory: 4Gi}}}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: disks.example.com
parameters: {iops: "5000"}
