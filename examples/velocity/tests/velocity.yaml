a third payment in under ten minutes is flagged, account by account:
  given:
    bronze.payments: |
      id, account, paid_at
      3,  A,       2024-03-01 09:09:59
      1,  A,       2024-03-01 09:00:00
      2,  A,       2024-03-01 09:04:00
      4,  A,       2024-03-01 09:14:00
      5,  B,       2024-03-01 09:05:00
      6,  B,       2024-03-01 09:06:00
      7,  ,        2024-03-01 09:07:00
      8,  B,
  expect:
    silver.payments: |
      id, too_fast
      1,  false
      2,  false
      3,  true
      4,  false
      5,  false
      6,  false
      7,
      8,
    gold.alerts: |
      account, alerts, active_seconds
      A,       1,      840

a late payment flags one that was loaded before:
  loads:
    - given:
        bronze.payments: |
          id, account, paid_at
          1,  A,       2024-03-01 09:00:00
          3,  A,       2024-03-01 09:08:00
      expect:
        gold.alerts: 0
    - given:
        bronze.payments: |
          id, account, paid_at
          2,  A,       2024-03-01 09:04:00
      expect:
        SELECT id FROM silver.payments WHERE too_fast: |
          id
          3
