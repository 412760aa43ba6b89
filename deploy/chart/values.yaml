image:
  # Where you have pushed what deploy/Containerfile builds.
  repository: assize
  # The chart's appVersion, if empty.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# The name of a Secret of yours, with ASSIZE_DATABASE, ASSIZE_ADMIN_PASSWORD, ASSIZE_WORKER_TOKEN and any
# AWS_* variables. Servers get all of it, and workers only their token.
secret: assize

# Where problems' files are kept, as s3://BUCKET/PREFIX.
blobs: ""

server:
  replicas: 2
  cpu: "1"
  memory: 1Gi
  # Room for uploads while they are unpacked.
  scratch: 10Gi
  # More variables. An ingress needs ASSIZE_PROXY, with the range of its addresses.
  env: {}
  nodeSelector: {}
  tolerations: []

worker:
  # Unless they are autoscaled.
  replicas: 2
  # A pod gets a core for each slot, and memory for each slot to have this much at once.
  slots: 2
  slotMemoryMi: 2048
  # Test data to keep. A pod gets twice that, for running jobs and their files.
  cacheGi: 10
  # How long running jobs may go on when a pod is stopped.
  graceSeconds: 25
  # The server's URL. If empty, it is the Service's IPv4 address, which needs no DNS.
  server: ""
  env: {}
  nodeSelector: {}
  tolerations: []
  autoscaling:
    # This needs an adapter that serves the metric. See docs/operations.md.
    enabled: false
    metric: assize_jobs_in_hand
    jobsPerSlot: 2
    minReplicas: 1
    maxReplicas: 20

networkPolicy:
  # Lets workers use the cluster's DNS, for a `worker.server` that has a name.
  allowDns: false

ingress:
  # With a host, there is one.
  host: ""
  className: ""
  tlsSecret: ""
  annotations: {}
