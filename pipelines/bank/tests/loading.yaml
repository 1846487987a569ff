the row modified last stands, whichever arrives first:
  loads:
    - given:
        bronze.branch: |
          branch_id, branch_name, source_modified_at
          B1,        New name,    2024-03-01T09:00:00+00:00
          B2,        Old name,    2024-03-01T09:00:00+00:00
    - given:
        bronze.branch: |
          branch_id, branch_name, source_modified_at
          B1,        Old name,    2024-03-01T10:00:00+02:00
          B2,        New name,    2024-03-01T08:00:00-02:00
      expect:
        gold.dim_branch: |
          branch_id, branch_name
          UNKNOWN,
          B1,        New name
          B2,        New name

a quiet day may be a header or a newline, and a later file may have more columns:
  params: {landing: .}
  select: +ods.branch
  loads:
    - files:
        branch/1.csv: |
          branch_id,branch_name,city,state,region,source_modified_at
          B1,Canal Street,Albany,NY,Northeast,2024-01-01T08:00:00+00:00
        product/1.csv: "\n"
        customer_history/1.csv: "\n"
        account/1.csv: "\n"
        account_customer_history/1.csv: "\n"
        transaction/1.csv: "\n"
        transaction_line/1.csv: "\n"
        daily_account_balance/1.csv: "\n"
    - files:
        branch/2.csv: "branch_id,branch_name,city,state,region,source_modified_at\n"
        branch/3.csv: "\n"
      expect: {ods.branch: 1}
    - files:
        branch/4.csv: |
          branch_id,branch_name,city,state,region,source_modified_at,manager
          B2,Depot Street,Tampa,FL,South,2024-01-04T08:00:00+00:00,Ada
      expect:
        ods.branch: 2
        silver.branch: |
          branch_id, manager
          B1,
          B2,        Ada

shares outside 0 to 100 and rows with no key are quarantined:
  given:
    bronze.account_customer_history: |
      account_id, customer_id, effective_from_date, ownership_role, ownership_percent, source_modified_at
      A1,         C1,          2024-01-01,          " primary",     100,               2024-01-01T08:00:00Z
      A1,         C2,          2024-01-01,          JOINT,          101,               2024-01-01T08:00:00Z
      A1,         C3,          2024-01-01,          JOINT,          12.5,              2024-01-01T08:00:00Z
      A1,         ,            2024-01-01,          JOINT,          10,                2024-01-01T08:00:00Z
  expect:
    silver.account_customer_history: |
      customer_id, ownership_role
      C1,          PRIMARY
  rejected:
    silver.account_customer_history: |
      customer_id, _rejection_reason
      C2,          percent_out_of_range
      C3,          invalid_ownership_percent
      ,            null_key
