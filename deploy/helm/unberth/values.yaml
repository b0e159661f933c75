image:
  # No image is published. Build the Dockerfile and push it to your own registry.
  repository: unberth
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# More than one needs a database.
replicas: 1

# Until this is true the server runs with --read-only, and its role can only read.
allowChanges: false

helpers:
  # With allowChanges, let it look inside volumes and move them. Its role may then create pods, run commands in any pod
  # and change workloads, and so reach every Secret that a pod can. Their settings go in config.helperImage and config.helpers.
  enabled: false

# The name of this cluster in the dashboard.
clusterId: in-cluster

# Read only these namespaces, with a Role in each and nothing cluster-wide, so that their admin can install it.
namespaces: []

# Read how full volumes are from the kubelets. This grants "get" on nodes/proxy, which opens every kubelet's API and so
# lets its holder run commands in any pod. With a Prometheus, use the next value instead.
kubeletStats: false

# Read that from Prometheus. For example: { url: "http://prometheus-operated.monitoring:9090" }
prometheus: null

# With allowChanges, make writes as the signed-in user, so that the cluster's own RBAC decides. Unberth's own role
# then has no write rules. For example: { userPrefix: "oidc:", groupPrefix: "oidc:" }
impersonate: null

# The rest of the config file. Clusters listed here come after the one that Unberth runs in.
config: {}

# Secrets to mount, each at /etc/unberth/secrets/<name>, for the config's file keys to name: a webhook's
# urlFile, an owner's webhookUrlFile, or smtp's passwordFile and caFile.
secrets: []

# Single-user sign-in. Not needed with config.signIn.
token:
  existingSecret: ""
  key: token

# A PostgreSQL URL. Without it, SQLite on a claim.
database:
  existingSecret: ""
  key: url

persistence:
  size: 2Gi
  storageClass: ""

rbac:
  create: true
  # Also read what operators add to the cluster's view role, so that their custom resources can be searched for claims.
  aggregateToView: true
  # For custom resources that are not in that role. The Sources page gives the rules to put here.
  extraRules: []
  # With namespaces, the Roles cover only Kubernetes' own kinds. Name more API groups of the chart's rules here, such as
  # snapshot.storage.k8s.io. Whoever installs it must have those rights.
  namespacedGroups: []
  # With namespaces, also bind the view role in each. It has what operators added to it, and ConfigMaps and logs too.
  bindView: false

serviceAccount:
  annotations: {}

service:
  port: 80

ingress:
  # The host is that of config.publicUrl.
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

monitoring:
  # A ServiceMonitor and a PrometheusRule, for the Prometheus operator.
  enabled: false
  labels: {}
  # A secret whose key "token" holds a viewer's API token.
  tokenSecret: ""

grafanaDashboard:
  # A ConfigMap for Grafana's dashboard sidecar to load. It shows what Prometheus scrapes from /metrics.
  enabled: false
  # The label that the sidecar looks for.
  label: grafana_dashboard
  labelValue: "1"
  # One that the sidecar watches. Empty for the release's own.
  namespace: ""
  # The folder in Grafana, and the annotation that the sidecar reads it from.
  folder: ""
  folderAnnotation: grafana_folder

resources:
  requests: { cpu: 100m, memory: 384Mi }
  limits: { memory: 1Gi }

env: []
podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
