# A1 is Ada's until 1 July, and then a third is Bo's. A2 has no activity. A3 opens after the date.
account and customer 360:
  params: {processing_date: 2024-09-30, from_date: 2024-02-01,
           calendar_from: 2024-01-01, calendar_to: 2025-01-31}
  given:
    bronze.customer_history: |
      customer_id, effective_from_date, full_name, kyc_status, source_modified_at
      C1,          2020-01-01,          Ada,       VERIFIED,   2020-01-01T08:00:00Z
      C1,          2024-10-01,          Ada,       EXPIRED,    2024-10-01T08:00:00Z
      C2,          2020-01-01,          Bo,        VERIFIED,   2020-01-01T08:00:00Z
    bronze.account: |
      account_id, primary_customer_id, account_status, open_date,  currency_code, source_modified_at
      A1,         C1,                  ACTIVE,         2023-01-01, USD,           2023-01-01T08:00:00Z
      A2,         C2,                  ACTIVE,         2024-09-30, EUR,           2024-09-30T08:00:00Z
      A3,         C2,                  ACTIVE,         2024-10-01, USD,           2024-10-01T08:00:00Z
    bronze.account_customer_history: |
      account_id, customer_id, effective_from_date, ownership_role, ownership_percent, source_modified_at
      A1,         C1,          2023-01-01,          PRIMARY,        100,               2023-01-01T08:00:00Z
      A1,         C1,          2024-07-01,          PRIMARY,        67,                2024-07-01T08:00:00Z
      A1,         C2,          2024-07-01,          JOINT,          33,                2024-07-01T08:00:00Z
      A2,         C2,          2024-09-30,          PRIMARY,        100,               2024-09-30T08:00:00Z
    bronze.transaction: |
      transaction_id, account_id, transaction_date, transaction_type, transaction_amount, currency_code, transaction_status, source_modified_at
      T1,             A1,         2024-01-31,       TRANSFER,         1000.00,            USD,           POSTED,             2024-01-31T08:00:00Z
      T2,             A1,         2024-06-30,       TRANSFER,         100.00,             USD,           POSTED,             2024-06-30T08:00:00Z
      T3,             A1,         2024-07-02,       CARD_PURCHASE,    -10.01,             USD,           POSTED,             2024-07-02T08:00:00Z
      T4,             A1,         2024-08-01,       CARD_PURCHASE,    -5.00,              USD,           REVERSED,           2024-08-01T08:00:00Z
      T5,             A1,         2024-10-01,       TRANSFER,         7.00,               USD,           POSTED,             2024-10-01T08:00:00Z
    bronze.transaction_line: |
      transaction_id, line_number, product_id, line_amount, source_modified_at
      T3,             1,           P01,        -4.00,       2024-07-02T08:00:00Z
      T3,             2,           P01,        -6.01,       2024-07-02T08:00:00Z
      T4,             1,           P02,        -5.00,       2024-08-01T08:00:00Z
    bronze.daily_account_balance: |
      account_id, balance_date, currency_code, ledger_balance_amount, source_modified_at
      A1,         2024-06-30,   USD,           50.00,                 2024-06-30T23:00:00Z
      A1,         2024-07-02,   USD,           -0.05,                 2024-07-02T23:00:00Z
      A1,         2024-10-01,   USD,           6.95,                  2024-10-01T23:00:00Z
  expect:
    # 2 July is 90 days before the date, so A1 is not dormant yet.
    platinum.account_360: |
      account_id, ledger_balance, transaction_count, reversal_count, posted_net, last_transaction_date, product_count, owner_count, is_overdrawn, kyc_review_required, is_dormant
      A1,         -0.05,          3,                 1,              89.99,      2024-07-02,            1,             2,           true,         false,               false
      A2,         ,               0,                 0,              0,          ,                      0,             1,           ,             false,               true
    platinum.customer_360: |
      customer_id, currency_code, allocated_ledger_balance, overdraft_exposure, allocated_posted_net, product_count, is_at_risk
      C1,          USD,           -0.0335,                  0.0335,             93.2933,              1,             true
      C2,          USD,           -0.0165,                  0.0165,             -3.3033,              1,             true
      C2,          EUR,           0,                        0,                  0,                    0,             true

a fact is put right when its account, and then a backdated move, arrive:
  params: {calendar_from: 2024-01-01, calendar_to: 2025-01-31}
  select: +gold.fact_transactions
  loads:
    - given:
        bronze.customer_history: |
          customer_id, effective_from_date, city,   source_modified_at
          C1,          2020-01-01,          Albany, 2020-01-01T08:00:00Z
        bronze.transaction: |
          transaction_id, account_id, transaction_date, transaction_type, transaction_amount, currency_code, transaction_status, source_modified_at
          T1,             X1,         2024-03-01,       TRANSFER,         1.00,               USD,           POSTED,             2024-03-01T08:00:00Z
        bronze.account: |
          account_id
      expect:
        &pointed SELECT customer_id, city FROM gold.fact_transactions JOIN gold.dim_customer USING (customer_sk): |
          customer_id, city
          UNKNOWN,
    - given:
        bronze.account: |
          account_id, primary_customer_id, account_status, open_date,  currency_code, source_modified_at
          X1,         C1,                  ACTIVE,         2024-03-01, USD,           2024-03-04T08:00:00Z
      expect:
        *pointed : |
          customer_id, city
          C1,          Albany
    - given:
        bronze.customer_history: |
          customer_id, effective_from_date, city,  source_modified_at
          C1,          2024-03-01,          Tampa, 2024-03-09T08:00:00Z
      expect:
        *pointed : |
          customer_id, city
          C1,          Tampa
