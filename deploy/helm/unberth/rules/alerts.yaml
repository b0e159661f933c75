groups:
  - name: unberth
    rules:
      - alert: UnberthStorageStuck
        expr: max by (source) (unberth_findings{verdict="stuck"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} storage operations in {{ $labels.source }} cannot finish by themselves"
      - alert: UnberthDataAtRisk
        expr: max by (source) (unberth_findings{verdict="at-risk"}) > 0
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} volumes in {{ $labels.source }} are set to lose or leak data"
      - alert: UnberthOrphansPilingUp
        expr: max by (source) (unberth_orphan_bytes) > 2 ^ 40
        for: 1d
        labels: { severity: info }
        annotations:
          summary: "Orphans in {{ $labels.source }} take up {{ $value | humanize1024 }}B"
      - alert: UnberthSourceUnread
        expr: max by (source) (unberth_source_up) == 0 or min by (source) (unberth_source_age_seconds) > 900
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.source }} is not being read in full, so verdicts that rest on it are unknown"
      - alert: UnberthRunFailed
        expr: max(delta(unberth_runs{status="failed"}[30m])) > 0
        labels: { severity: warning }
        annotations:
          summary: A run failed part of the way through
      - alert: UnberthAuditTrailShrank
        expr: max(unberth_audit_sequence) < max(max_over_time(unberth_audit_sequence[1d] offset 5m))
        labels: { severity: critical }
        annotations:
          summary: The audit trail has fewer entries than it had, so the database was restored or rewritten
      - alert: UnberthPolicyPaused
        # A person who paused one knows of it.
        expr: max by (policy, cause) (unberth_policy_paused{cause!="person"}) > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: "Policy {{ $labels.policy }} paused itself ({{ $labels.cause }}), and does nothing until a person resumes it"
      - alert: UnberthQuestionUndelivered
        expr: max(unberth_questions_oldest_age_seconds{state="undelivered"}) > 86400
        labels: { severity: info }
        annotations:
          summary: "A question has not reached its owner in {{ $value | humanizeDuration }}, so its deadline has not started"
      - alert: UnberthMessagesUndelivered
        expr: sum by (channel) (max by (channel, state) (unberth_messages_undelivered{state!="queued"})) > 0
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: "{{ $value }} messages cannot be delivered by {{ $labels.channel }}"
