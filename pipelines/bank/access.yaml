access:
  # The whole star, without who the customers are.
  analyst:
    read: [gold, metadata.measures]
    hide: {gold.dim_customer: [full_name, address_line_1]}
    mask: {gold.dim_customer: {postal_code: "left(postal_code, 2) || '***'"}}

  # One branch's accounts, as they were while they were held there.
  branch_manager:
    read: [gold.dim_date, gold.dim_branch, gold.dim_account, gold.fact_transactions,
           gold.fact_account_balance]
    rows:
      gold.dim_account: branch_id = user_attribute('branch')
      gold.fact_transactions: &of_the_branch >-
        account_sk IN (SELECT account_sk FROM gold.dim_account
                       WHERE branch_id = user_attribute('branch'))
      gold.fact_account_balance: *of_the_branch
