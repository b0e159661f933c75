{{- $postgres := .Values.database.existingSecret }}
{{- if not (or .Values.token.existingSecret .Values.config.signIn) }}
{{- fail "Set token.existingSecret or config.signIn: Unberth will not listen with no sign-in." }}
{{- end }}
{{- if and (gt (int .Values.replicas) 1) (not $postgres) }}
{{- fail "More than one replica needs database.existingSecret." }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata: {{- include "unberth.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  {{- if $postgres }}
  # The defaults, spelt out so that Helm owns them and can take them away again for Recreate.
  strategy: { type: RollingUpdate, rollingUpdate: { maxSurge: 25%, maxUnavailable: 25% } }
  {{- else }}
  # SQLite's folder takes one process at a time.
  strategy: { type: Recreate }
  {{- end }}
  selector:
    matchLabels: {{- include "unberth.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- toYaml (merge (include "unberth.labels" . | fromYaml) .Values.podLabels) | nindent 8 }}
      annotations: {{- toYaml (merge (dict "checksum/config" (include "unberth.config" . | sha256sum)) .Values.podAnnotations) | nindent 8 }}
    spec:
      serviceAccountName: {{ include "unberth.name" . }}
      enableServiceLinks: false
      imagePullSecrets: {{- toYaml .Values.image.pullSecrets | nindent 8 }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        runAsGroup: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: unberth
          image: "{{ .Values.image.repository }}:{{ default .Chart.AppVersion .Values.image.tag }}"
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          args:
            - --config=/etc/unberth/config/unberth.yaml
            {{- if not .Values.allowChanges }}
            - --read-only
            {{- end }}
          env:
            {{- range $name, $from := dict "UNBERTH_TOKEN" .Values.token "DATABASE_URL" .Values.database }}
            {{- if $from.existingSecret }}
            - name: {{ $name }}
              valueFrom:
                secretKeyRef: { name: {{ $from.existingSecret | quote }}, key: {{ $from.key | quote }} }
            {{- end }}
            {{- end }}
            {{- with .Values.env }}{{ toYaml . | nindent 12 }}{{ end }}
          ports:
            - { name: http, containerPort: 3000 }
          startupProbe:
            httpGet: { path: /api/health, port: http }
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: { path: /api/health, port: http }
            timeoutSeconds: 5
          livenessProbe:
            httpGet: { path: /api/health, port: http }
            timeoutSeconds: 10
            failureThreshold: 6
          resources: {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/unberth/config, readOnly: true }
            - { name: data, mountPath: /data }
            - { name: tmp, mountPath: /tmp }
            {{- range $i, $name := .Values.secrets }}
            - { name: secret-{{ $i }}, mountPath: /etc/unberth/secrets/{{ $name }}, readOnly: true }
            {{- end }}
      volumes:
        - name: config
          configMap: { name: {{ include "unberth.name" . }} }
        - name: data
          {{- if $postgres }}
          emptyDir: {}
          {{- else }}
          persistentVolumeClaim: { claimName: {{ include "unberth.name" . }} }
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- range $i, $name := .Values.secrets }}
        - name: secret-{{ $i }}
          secret: { secretName: {{ $name | quote }} }
        {{- end }}
      nodeSelector: {{- toYaml .Values.nodeSelector | nindent 8 }}
      tolerations: {{- toYaml .Values.tolerations | nindent 8 }}
      affinity: {{- toYaml .Values.affinity | nindent 8 }}
