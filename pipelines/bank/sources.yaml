# The registry. An entry gives its source a table in bronze, silver and ods.
#
#   load_type   merge: ods has a row a key. history: ods has the periods of each `entity`
#   columns     what an extract must have, besides source_modified_at
#   types       of the columns that are not text
#   clean       replacements, made before the rules are applied
#   rules       a row that breaks one is quarantined under its name
#   conserve    the amount that must balance on its way into silver and ods
#   versions    true: silver also keeps the rows that later ones replaced
#   active      false leaves the source out
lists:
  sources:
    - name: branch
      load_type: merge
      key: [branch_id]
      columns: [branch_id, branch_name, city, state, region]
      clean: {branch_name: trim(branch_name)}

    - name: product
      load_type: merge
      key: [product_id]
      columns: [product_id, product_name, product_category, annual_fee]
      types: {annual_fee: "decimal(12,2)"}
      clean: {product_name: trim(product_name)}

    - name: customer_history
      load_type: history
      entity: [customer_id]
      key: [customer_id, effective_from_date]
      columns: [customer_id, effective_from_date, full_name, address_line_1, city, state,
                postal_code, customer_segment, kyc_status]
      types: {effective_from_date: date}
      clean: {full_name: trim(full_name), kyc_status: upper(trim(kyc_status))}
      rules:
        unknown_kyc_status: >-
          kyc_status IS NULL OR kyc_status IN ('VERIFIED', 'PENDING_REVIEW', 'EXPIRED')

    - name: account
      load_type: merge
      versions: true
      key: [account_id]
      columns: [account_id, primary_customer_id, branch_id, account_type, account_status,
                open_date, close_date, currency_code]
      types: {open_date: date, close_date: date}
      clean:
        account_status: upper(trim(account_status))
        currency_code: upper(trim(currency_code))
      rules:
        null_open_date: open_date IS NOT NULL
        null_currency_code: currency_code IS NOT NULL
        unknown_account_status: account_status IN ('ACTIVE', 'CLOSED')

    - name: account_customer_history
      load_type: history
      entity: [account_id, customer_id]
      key: [account_id, customer_id, effective_from_date]
      columns: [account_id, customer_id, effective_from_date, ownership_role, ownership_percent]
      types: {effective_from_date: date, ownership_percent: int}
      clean: {ownership_role: upper(trim(ownership_role))}
      rules:
        unknown_ownership_role: ownership_role IN ('PRIMARY', 'JOINT')
        percent_out_of_range: ownership_percent BETWEEN 0 AND 100

    - name: transaction
      load_type: merge
      key: [transaction_id]
      conserve: {sum: transaction_amount, by: [currency_code]}
      columns: [transaction_id, account_id, transaction_timestamp, transaction_date,
                transaction_type, transaction_amount, currency_code, merchant_name,
                merchant_category, transaction_status, arrival_timestamp]
      types:
        transaction_timestamp: timestamp
        transaction_date: date
        transaction_amount: decimal(12,2)
        arrival_timestamp: timestamp
      clean:
        transaction_type: upper(trim(transaction_type))
        transaction_status: upper(trim(transaction_status))
        currency_code: upper(trim(currency_code))
      rules:
        null_account_id: account_id IS NOT NULL
        null_transaction_date: transaction_date IS NOT NULL
        null_transaction_amount: transaction_amount IS NOT NULL
        null_currency_code: currency_code IS NOT NULL
        unknown_transaction_status: transaction_status IN ('POSTED', 'REVERSED')
        unknown_transaction_type: >-
          transaction_type IN
          ('CARD_PURCHASE', 'DIRECT_DEPOSIT', 'ACH_DEBIT', 'ATM_WITHDRAWAL', 'TRANSFER')

    - name: transaction_line
      load_type: merge
      key: [transaction_id, line_number]
      conserve: {sum: line_amount}
      columns: [transaction_id, line_number, product_id, quantity, line_amount]
      types: {line_number: int, quantity: int, line_amount: "decimal(12,2)"}
      rules: {null_line_amount: line_amount IS NOT NULL}

    - name: daily_account_balance
      load_type: merge
      key: [account_id, balance_date]
      conserve: {sum: ledger_balance_amount, by: [currency_code]}
      columns: [account_id, balance_date, currency_code, available_balance_amount,
                ledger_balance_amount, overdraft_limit_amount]
      types:
        balance_date: date
        available_balance_amount: decimal(12,2)
        ledger_balance_amount: decimal(12,2)
        overdraft_limit_amount: decimal(12,2)
      clean: {currency_code: upper(trim(currency_code))}
      rules:
        null_ledger_balance: ledger_balance_amount IS NOT NULL
        null_currency_code: currency_code IS NOT NULL
