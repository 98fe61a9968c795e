# Three nodes. Bring your own PostgreSQL, Redis and ingress, set the image and the two names, and make
# the Secret `agentic-html` with AGENTIC_HTML_DATABASE_URL, AGENTIC_HTML_REDIS_URL and
# AGENTIC_HTML_CLUSTER_SECRET. Each host needs ../seccomp.json as /var/lib/kubelet/seccomp/agentic-html.json.
# PostgreSQL is reached over TLS. If a private authority signed its certificate, mount that and set SSL_CERT_FILE.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: agentic-html
spec:
  replicas: 3
  strategy:
    rollingUpdate: { maxUnavailable: 0, maxSurge: 1 }
  selector:
    matchLabels: { app.kubernetes.io/name: agentic-html }
  template:
    metadata:
      labels: { app.kubernetes.io/name: agentic-html }
      annotations: { prometheus.io/scrape: "true", prometheus.io/port: "9464" }
    spec:
      automountServiceAccountToken: false
      # Kubernetes would set AGENTIC_HTML_PORT to the Service's URL.
      enableServiceLinks: false
      terminationGracePeriodSeconds: 70
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        fsGroup: 10001
        seccompProfile: { type: Localhost, localhostProfile: agentic-html.json }
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: agentic-html }
      containers:
        - name: node
          image: registry.example.com/agentic-html:0.5.0
          envFrom:
            - secretRef: { name: agentic-html }
          env:
            - { name: AGENTIC_HTML_PUBLIC_URL, value: "https://review.example.com" }
            - { name: AGENTIC_HTML_PREVIEW_DOMAIN, value: pages.example.net }
            - { name: AGENTIC_HTML_ADVERTISE_URL, valueFrom: { fieldRef: { fieldPath: status.podIP } } }
            # IPv4 and IPv6. Leave these two out where the hosts' kernels have no IPv6.
            - { name: AGENTIC_HTML_HOST, value: "::" }
            - { name: AGENTIC_HTML_METRICS_ADDRESS, value: "[::]:9464" }
            - { name: AGENTIC_HTML_RENDER_WORKERS, value: "2" }
          ports:
            - { name: api, containerPort: 4173 }
            - { name: metrics, containerPort: 9464 }
          startupProbe: { httpGet: { path: /v1/health, port: api }, periodSeconds: 2, failureThreshold: 60 }
          # It asks no backend: a restart would not bring one back.
          livenessProbe: { httpGet: { path: /v1/health, port: api }, periodSeconds: 10, timeoutSeconds: 5 }
          readinessProbe: { httpGet: { path: /v1/ready, port: api }, periodSeconds: 3, timeoutSeconds: 3 }
          lifecycle:
            # The Service stops sending calls before the node stops taking them.
            preStop: { exec: { command: [sleep, "5"] } }
          resources:
            requests: { cpu: "1", memory: 2Gi }
            limits: { memory: 6Gi }
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            - { name: shm, mountPath: /dev/shm }
      volumes:
        - { name: data, emptyDir: {} }
        - { name: tmp, emptyDir: {} }
        - { name: shm, emptyDir: { medium: Memory, sizeLimit: 512Mi } }
---
apiVersion: v1
kind: Service
metadata:
  name: agentic-html
spec:
  selector: { app.kubernetes.io/name: agentic-html }
  ports:
    - { name: http, port: 80, targetPort: api, appProtocol: http }
    - { name: grpc, port: 4173, targetPort: api, appProtocol: kubernetes.io/h2c }
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: agentic-html
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: agentic-html }
