# Alerts on the output of `ibweave status --prometheus`. With several subnets, give the targets of
# each a label `subnet`.
groups:
  - name: ibweave
    rules:
      - alert: IbweaveNotInCharge
        expr: max by (subnet) (ibweave_in_charge) == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No SM routes this subnet soundly with ibweave. Run ibweave status on each.
      - alert: IbweaveDown
        expr: ibweave_state{state=~"stopped|killed|unknown|idle"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This SM does not run ibweave, so it could not take over with it.
      - alert: IbweaveStatusStale
        expr: time() - ibweave_status_timestamp_seconds > 300 or absent(ibweave_status_timestamp_seconds)
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The metrics of ibweave are not being refreshed.
      - alert: IbweaveError
        expr: ibweave_error == 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: ibweave reports the error {{ $labels.code }}.
      - alert: IbweaveDrainNotDone
        expr: ibweave_drains{state=~"waiting|refused|unicast_only"} > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: A part in the policy's drains still carries traffic. Do not pull it.
      - alert: IbweaveCableFlaps
        expr: max_over_time(ibweave_damped_cables[10m]) > 0
        labels: {severity: warning}
        annotations:
          summary: A cable flaps, and has been held out of service.
      - alert: IbweaveRebalanceAdvised
        expr: ibweave_advice{code=~"IBW131|IBW134|IBW135"} == 1
        for: 1h
        labels: {severity: info}
        annotations:
          summary: A rebalance would improve the routes.
