# Alerts on the output of `ibweave status --prometheus`. With several subnets, give the targets of
# each a label `subnet`. Where one host has several, derive that from the label `sm` instead.
groups:
  - name: ibweave
    rules:
      - alert: IbweaveNotInCharge
        expr: >
          max by (subnet) (ibweave_in_charge) == 0
          or ibweave_state{sm!="",state=~"refusing|unfinished|unsound|replaced"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No SM routes this subnet soundly with ibweave. Run ibweave status on each.
      - alert: IbweaveDown
        expr: ibweave_state{state=~"stalled|stopped|killed|unknown|idle"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: This SM does not run ibweave, or cannot write its status. Run ibweave status there.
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
          summary: A part that is to be drained still carries traffic. Do not pull it.
      - alert: IbweaveDrainLapsed
        expr: ibweave_advice{code="IBW156"} == 1
        labels: {severity: warning}
        annotations:
          summary: Another master has ended a drain that this one's policy lists. Do not pull the part.
      - alert: IbweaveFewUplinks
        expr: ibweave_advice{code="IBW157"} == 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: A leaf or a subtree has under half of its uplinks in service.
      - alert: IbweaveLeafGone
        expr: ibweave_gone_leaves > 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: A leaf switch has gone, with its hosts.
      - alert: IbweaveHostsGone
        expr: ibweave_gone_host_ports > ibweave_gone_host_ports offset 1h
        for: 15m
        labels: {severity: info}
        annotations:
          summary: More host ports are gone than an hour ago.
      - alert: IbweaveJobsStale
        expr: ibweave_jobs_age_seconds{by="scheduler"} > 300
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The scheduler has not confirmed the list of jobs, so new jobs get no routes of their own.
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
