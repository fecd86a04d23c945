# For `promtool test rules`.
rule_files: [../examples/prometheus/ibweave.rules.yml]
tests:
  - name: A healthy master and its standby raise nothing
    interval: 1m
    input_series:
      - {series: 'ibweave_in_charge{instance="a"}', values: 1+0x20}
      - {series: 'ibweave_in_charge{instance="b"}', values: 0+0x20}
      - {series: 'ibweave_state{instance="b",state="standby"}', values: 1+0x20}
      - {series: 'ibweave_drains{instance="a",state="drained"}', values: 2+0x20}
      - {series: 'ibweave_drains{instance="a",state="refused"}', values: 0+0x20}
      - {series: 'ibweave_damped_cables{instance="a"}', values: 0+0x20}
      - {series: 'ibweave_gone_leaves{instance="a"}', values: 0+0x20}
      - {series: 'ibweave_gone_host_ports{instance="a"}', values: 3+0x20}
      - {series: 'ibweave_jobs_age_seconds{instance="a",by="scheduler"}', values: 2+0x20}
      - {series: 'ibweave_jobs_age_seconds{instance="b",by="hand"}', values: 9000+60x20}
      - {series: 'ibweave_status_timestamp_seconds{instance="a"}', values: 0+60x20}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 15m, exp_samples: []}
  - name: Each trouble raises its alert
    interval: 1m
    input_series:
      - {series: ibweave_in_charge, values: 0+0x90}
      - {series: 'ibweave_state{state="killed"}', values: 1+0x90}
      - {series: 'ibweave_error{code="IBW205"}', values: 1+0x90}
      - {series: 'ibweave_advice{code="IBW135"}', values: 1+0x90}
      - {series: 'ibweave_drains{state="refused"}', values: 1+0x90}
      - {series: 'ibweave_advice{code="IBW156"}', values: 1+0x90}
      - {series: 'ibweave_advice{code="IBW157"}', values: 1+0x90}
      - {series: ibweave_gone_leaves, values: 1+0x90}
      - {series: ibweave_gone_host_ports, values: 0+0x30 4+0x60}
      - {series: 'ibweave_jobs_age_seconds{by="scheduler"}', values: 0+60x90}
      - {series: ibweave_damped_cables, values: 1+0x90}
      - {series: ibweave_status_timestamp_seconds, values: 0+0x90}
    promql_expr_test:
      - expr: count(ALERTS{alertstate="firing"})
        eval_time: 80m
        exp_samples: [{labels: '{}', value: 12}]
  - name: A healthy subnet does not hide another of the same host
    interval: 1m
    input_series:
      - {series: 'ibweave_in_charge{sm="0x1"}', values: 1+0x20}
      - {series: 'ibweave_in_charge{sm="0x2"}', values: 0+0x20}
      - {series: 'ibweave_state{sm="0x2",state="refusing"}', values: 1+0x20}
    promql_expr_test:
      - expr: count by (sm) (ALERTS{alertname="IbweaveNotInCharge",alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{sm="0x2"}', value: 1}]
