a branch's manager sees its accounts, and an analyst no names:
  params: {calendar_from: 2024-01-01, calendar_to: 2025-01-31}
  select: [+gold.fact_transactions]
  loads:
    - given:
        bronze.customer_history: |
          customer_id, effective_from_date, full_name, postal_code, source_modified_at
          C1,          2020-01-01,          Ada,       12207,       2020-01-01T08:00:00Z
        bronze.branch: |
          branch_id, source_modified_at
          B1,        2020-01-01T08:00:00Z
          B2,        2020-01-01T08:00:00Z
        bronze.account: |
          account_id, primary_customer_id, branch_id, account_status, open_date,  currency_code, source_modified_at
          A1,         C1,                  B1,        ACTIVE,         2023-01-01, USD,           2023-01-01T08:00:00Z
          A2,         C1,                  B2,        ACTIVE,         2023-01-01, USD,           2023-01-01T08:00:00Z
        bronze.transaction: |
          transaction_id, account_id, transaction_date, transaction_type, transaction_amount, currency_code, transaction_status, source_modified_at
          T1,             A1,         2024-03-01,       TRANSFER,         1.00,               USD,           POSTED,             2024-03-01T08:00:00Z
          T2,             A2,         2024-03-01,       TRANSFER,         2.00,               USD,           POSTED,             2024-03-01T08:00:00Z
      role: branch_manager
      attributes: {branch: B1}
      expect:
        gold.dim_account: 1
        gold.fact_transactions: |
          transaction_id
          T1
      denied: [gold.dim_customer, ods.transaction]
    - role: analyst
      expect:
        gold.fact_transactions: 2
        SELECT postal_code FROM gold.dim_customer WHERE customer_id = 'C1': |
          postal_code
          12***
      denied: [SELECT full_name FROM gold.dim_customer]
