# Replays a dataset's URL onto Kafka in four shards. docs/deploy.md says what to fill in.
#
# Each pod takes the shard of its index. A pod that is lost is replaced by one with the same index, which carries on
# from the shard's last commit. So a consumer with isolation.level=read_committed sees every message once.
apiVersion: batch/v1
kind: Job
metadata:
  name: tracekit-replay
spec:
  completionMode: Indexed
  # These two and the number in --shard must agree.
  completions: 4
  parallelism: 4
  backoffLimitPerIndex: 10
  podFailurePolicy:
    rules:
      # A drained node is no fault of the replay, and a wrong call fails again however often it is tried.
      - action: Ignore
        onPodConditions: [{type: DisruptionTarget}]
      - action: FailJob
        onExitCodes: {operator: In, values: [2]}
  template:
    metadata:
      labels:
        app.kubernetes.io/name: tracekit
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9464"
    spec:
      restartPolicy: Never
      automountServiceAccountToken: false
      # A Service whose name starts with tracekit would otherwise add TRACEKIT_* variables.
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: replay
          image: registry.example.org/tracekit:0.1.0
          args:
            - replay
            - $(DATASET)
            - --shard=$(JOB_COMPLETION_INDEX)/4
          env:
            - {name: DATASET, value: "https://example.org/rush-hour.zip"}
            - {name: TRACEKIT_TO, value: "kafka:9092"}
            - {name: TRACEKIT_RATE, value: 60x}
            # The progress is kept in Kafka under this name. Choose another to send the dataset again.
            - {name: TRACEKIT_RESUME, value: rush-hour-1}
            - {name: TRACEKIT_LISTEN, value: "0.0.0.0:9464"}
          # This Secret may hold TRACEKIT_SASL, TRACEKIT_USER, TRACEKIT_PASSWORD and TRACEKIT_LISTEN_TOKEN.
          envFrom:
            - secretRef: {name: tracekit, optional: true}
          ports:
            - {name: metrics, containerPort: 9464}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: cache, mountPath: /tmp}
      volumes:
        - {name: cache, emptyDir: {}}
