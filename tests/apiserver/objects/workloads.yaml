apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  namespace: default
  labels: {app.kubernetes.io/name: shop, tier: web}
  annotations: {example.com/Owner: team a}
  finalizers: [example.com/cleanup]
spec:
  replicas: 2
  minReadySeconds: 5
  progressDeadlineSeconds: 300
  revisionHistoryLimit: 3
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 0}}
  selector:
    matchLabels: {app: shop}
    matchExpressions: [{key: tier, operator: In, values: [web, api]}]
  template:
    metadata:
      labels: {app: shop, tier: web}
      annotations: {prometheus.io/port: "9090"}
    spec:
      serviceAccountName: shop
      terminationGracePeriodSeconds: 40
      imagePullSecrets: [{name: registry}]
      securityContext:
        runAsUser: 1000
        runAsNonRoot: true
        fsGroup: 2000
        fsGroupChangePolicy: OnRootMismatch
        supplementalGroups: [3000]
        seccompProfile: {type: RuntimeDefault}
        sysctls: [{name: net.core.somaxconn, value: "1024"}]
      initContainers:
      - name: migrate
        image: shop:1.2
        command: [/bin/migrate, --all]
        volumeMounts: [{name: scratch, mountPath: /tmp}]
      - name: proxy
        image: proxy:3
        restartPolicy: Always
        startupProbe: {grpc: {port: 9000}}
      containers:
      - name: web
        image: shop:1.2
        imagePullPolicy: IfNotPresent
        args: [--port, "8080"]
        ports:
        - {name: http, containerPort: 8080, protocol: TCP}
        - {name: metrics, containerPort: 9090}
        env:
        - {name: MODE, value: production}
        - {name: POD, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.name}}}
        - {name: APP, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}
        - {name: MEMORY, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1Mi}}}
        - {name: LEVEL, valueFrom: {configMapKeyRef: {name: settings, key: log.level, optional: true}}}
        - {name: TOKEN, valueFrom: {secretKeyRef: {name: login, key: token}}}
        envFrom:
        - {configMapRef: {name: settings}, prefix: SHOP_}
        - {secretRef: {name: login}}
        resources:
          requests: {cpu: 100m, memory: 128Mi, ephemeral-storage: 1Gi}
          limits: {cpu: 1, memory: 256Mi, example.com/gpu: 1}
        livenessProbe:
          httpGet: {path: /healthz, port: http, scheme: HTTP, httpHeaders: [{name: X-Probe, value: live}]}
          initialDelaySeconds: 5
          successThreshold: 1
        readinessProbe: {tcpSocket: {port: 8080}, periodSeconds: 5, successThreshold: 2}
        startupProbe: {exec: {command: [cat, /ready]}, failureThreshold: 30, timeoutSeconds: 2}
        lifecycle: {preStop: {sleep: {seconds: 10}}, postStart: {exec: {command: [warm]}}}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities: {drop: [ALL], add: [NET_BIND_SERVICE]}
        volumeMounts:
        - {name: scratch, mountPath: /tmp}
        - {name: settings, mountPath: /etc/shop.yaml, subPath: shop.yaml, readOnly: true}
      volumes:
      - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 64Mi}}
      - {name: settings, configMap: {name: settings, defaultMode: 420, items: [{key: shop, path: shop.yaml}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: node-agent, namespace: default}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 10%}}
  template:
    metadata:
      labels: {app: agent}
      annotations: {container.apparmor.security.beta.kubernetes.io/agent: unconfined}
    spec:
      hostNetwork: true
      hostPID: true
      priorityClassName: agents
      dnsPolicy: None
      dnsConfig: {nameservers: [10.0.0.10], searches: [svc.cluster.local], options: [{name: ndots, value: "2"}]}
      hostAliases: [{ip: 10.1.2.3, hostnames: [db.example.com]}]
      nodeSelector: {kubernetes.io/os: linux}
      os: {name: linux}
      tolerations:
      - {operator: Exists}
      - {key: dedicated, operator: Equal, value: agents, effect: NoExecute, tolerationSeconds: 60}
      containers:
      - name: agent
        image: agent:2
        ports: [{name: stats, containerPort: 8125, hostPort: 8125, protocol: UDP}]
        securityContext: {privileged: true, seccompProfile: {type: Localhost, localhostProfile: agent.json}}
        volumeMounts:
        - {name: host, mountPath: /host, mountPropagation: Bidirectional}
        - {name: identity, mountPath: /identity, subPathExpr: pods}
      volumes:
      - {name: host, hostPath: {path: /var/lib, type: Directory}}
      - {name: login, secret: {secretName: login, items: [{key: token, path: token, mode: 256}]}}
      - name: identity
        projected:
          sources:
          - serviceAccountToken: {path: token, audience: vault, expirationSeconds: 3600}
          - configMap: {name: ca, items: [{key: ca.crt, path: ca.crt}]}
          - secret: {name: login, items: [{key: user, path: user}]}
          - downwardAPI: {items: [{path: namespace, fieldRef: {fieldPath: metadata.namespace}}]}
      - name: facts
        downwardAPI: {items: [{path: cpu, resourceFieldRef: {containerName: agent, resource: limits.cpu, divisor: 1m}}]}
      - {name: share, nfs: {server: files.example.com, path: /share}}
      - {name: vault, csi: {driver: secrets.example.com, nodePublishSecretRef: {name: login}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db, namespace: default}
spec:
  serviceName: db
  replicas: 3
  podManagementPolicy: Parallel
  ordinals: {start: 1}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  persistentVolumeClaimRetentionPolicy: {whenDeleted: Delete, whenScaled: Retain}
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
            - matchExpressions: [{key: disk, operator: In, values: [ssd]}, {key: cores, operator: Gt, values: ["4"]}]
              matchFields: [{key: metadata.name, operator: NotIn, values: [node-1]}]
          preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 10, preference: {matchExpressions: [{key: spot, operator: DoesNotExist}]}}
        podAntiAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: kubernetes.io/hostname, labelSelector: {matchLabels: {app: db}}, namespaces: [default]}
          preferredDuringSchedulingIgnoredDuringExecution:
          - weight: 100
            podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: db}}, matchLabelKeys: [track]}
      topologySpreadConstraints:
      - {maxSkew: 1, minDomains: 2, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: db}}}
      containers:
      - name: db
        image: db:16
        volumeMounts: [{name: data, mountPath: /data}]
        resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
  volumeClaimTemplates:
  - metadata: {name: data, labels: {app: db}}
    spec: {accessModes: [ReadWriteOnce], storageClassName: fast, resources: {requests: {storage: 10Gi}}}
---
apiVersion: v1
kind: Pod
metadata: {name: debug, namespace: default, labels: {app: debug}}
spec:
  restartPolicy: Never
  activeDeadlineSeconds: 600
  hostname: debug
  subdomain: tools
  shareProcessNamespace: true
  readinessGates: [{conditionType: example.com/ready}]
  schedulingGates: [{name: example.com/quota}]
  containers:
  - name: shell
    image: shell:1
    terminationMessagePolicy: FallbackToLogsOnError
    ports: [{containerPort: 22, hostPort: 2222}]
    resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}
    securityContext: {runAsUser: 0, appArmorProfile: {type: Localhost, localhostProfile: shell}}
    volumeDevices: [{name: disk, devicePath: /dev/xvda}]
    volumeMounts: [{name: work, mountPath: /work}]
  volumes:
  - {name: disk, persistentVolumeClaim: {claimName: disk}}
  - name: work
    ephemeral:
      volumeClaimTemplate:
        metadata: {labels: {app: debug}}
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: cache, namespace: default}
spec:
  selector: {matchLabels: {app: cache}}
  template: {metadata: {labels: {app: cache}}, spec: {containers: [{name: cache, image: cache:7}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: legacy, namespace: default}
spec:
  replicas: 1
  selector: {app: legacy}
  template: {metadata: {labels: {app: legacy}}, spec: {containers: [{name: legacy, image: legacy:1}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: import, namespace: default}
spec:
  completionMode: Indexed
  completions: 4
  parallelism: 2
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  activeDeadlineSeconds: 900
  ttlSecondsAfterFinished: 60
  podFailurePolicy:
    rules:
    - {action: FailIndex, onExitCodes: {containerName: import, operator: In, values: [2, 42]}}
    - {action: Ignore, onPodConditions: [{type: DisruptionTarget, status: "True"}]}
  template:
    metadata: {labels: {app: import}}
    spec: {restartPolicy: Never, containers: [{name: import, image: import:1}]}
---
apiVersion: batch/v1
kind: Job
metadata: {name: setup, namespace: default}
spec:
  backoffLimit: 3
  template: {spec: {restartPolicy: OnFailure, containers: [{name: setup, image: setup:1, command: [run]}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: report, namespace: default}
spec:
  schedule: "*/15 1-5 * * mon"
  timeZone: Europe/Berlin
  concurrencyPolicy: Forbid
  startingDeadlineSeconds: 60
  successfulJobsHistoryLimit: 1
  jobTemplate:
    metadata: {labels: {app: report}}
    spec:
      backoffLimit: 2
      template:
        metadata: {labels: {app: report}}
        spec: {restartPolicy: OnFailure, containers: [{name: report, image: report:1}]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: shop, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
  minReplicas: 2
  maxReplicas: 10
  metrics:
  - {type: Resource, resource: {name: cpu, target: {type: Utilization, averageUtilization: 70}}}
  - {type: ContainerResource, containerResource: {name: memory, container: web, target: {type: AverageValue, averageValue: 1Gi}}}
  - {type: Pods, pods: {metric: {name: requests}, target: {type: AverageValue, averageValue: 1k}}}
  - {type: Object, object: {describedObject: {apiVersion: v1, kind: Service, name: shop}, metric: {name: hits}, target: {type: Value, value: 2k}}}
  - {type: External, external: {metric: {name: queue, selector: {matchLabels: {queue: orders}}}, target: {type: Value, value: 30}}}
  behavior:
    scaleDown: {stabilizationWindowSeconds: 300, selectPolicy: Min, policies: [{type: Percent, value: 10, periodSeconds: 60}]}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: cache, namespace: default}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: ReplicaSet, name: cache}
  maxReplicas: 3
  targetCPUUtilizationPercentage: 80
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: shop, namespace: default}
spec: {minAvailable: 50%, selector: {matchLabels: {app: shop}}, unhealthyPodEvictionPolicy: AlwaysAllow}
