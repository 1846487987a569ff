row by row:
  expect:
    stage.audit: |
      id, _source_system
      1,  core
      2,  core
      3,  core
    stage.expect: 2
    stage.filter: |
      id
      1
    stage.select: |
      name
      a
      a
      b
    stage.derive: |
      id, fee
      1,  1
      2,  0.55
      3,  -0.2
    stage.exec: |
      id, account, amount, paid_on
      1,  A,       10,     2024-01-01
      2,  B,       5.5,    2024-01-02
      3,  A,       -2,     2024-01-03
  rejected:
    stage.expect: |
      id, _rejection_reason
      3,  negative

across rows:
  expect:
    stage.dedupe: |
      id
      2
      3
    stage.limit: |
      amount
      -2
      5.5
    stage.union: 6
    stage.sql: |
      latest
      2024-01-03
    stage.aggregate: |
      account, total
      A,       8
      B,       5.5
    stage.window: |
      id, balance
      1,  10
      2,  5.5
      3,  8

sources:
  expect:
    stage.series: |
      value
      1
      3
      5
    stage.dates: |
      date_key
      20240228
      20240229
      20240301

cast rejects what it cannot read:
  given:
    given.accounts: |
      account
      007
      A
  expect:
    stage.cast: |
      account
      7
  rejected:
    stage.cast: |
      account, _rejection_reason
      A,       invalid_account

a second load:
  loads:
    - given:
        given.payments: |
          id, account, amount, paid_on
          1,  A,       1,      2024-01-05
          2,  B,       2,      2024-01-05
        given.accounts: |
          account, city,  since
          A,       Turin, 2024-01-01
      expect:
        stage.join: |
          id, city
          1,  Turin
          2,
    - given:
        given.payments: |
          id, account, amount, paid_on
          1,  A,       3,      2024-02-05
        given.accounts: |
          account, city, since
          A,       Lyon, 2024-02-01
      expect:
        stage.merge: |
          id, amount
          1,  3
          2,  2
        stage.scd: |
          city,  valid_from, valid_to
          Turin, 2024-01-01, 2024-02-01
          Lyon,  2024-02-01,
        stage.lookup: |
          amount, city
          1,      Turin
          2,
          3,      Lyon
