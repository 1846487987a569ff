each kind of bad IBAN has its own reason:
  given:
    bronze.payees: |
      payee,      account
      grouped,    GB82 WEST 1234 5698 7654 32
      lower case, de89370400440532013000
      shortest,   NO9386011117947
      swapped,    DE89370400440532010300
      cut,        DE8937040044
      no country, 1289370400440532013000
      dashes,     DE89-3704-0044-0532-0130-00
      none,
  expect:
    silver.payees: |
      payee
      grouped
      lower case
      shortest
  rejected:
    silver.payees: |
      payee,      _rejection_reason
      swapped,    wrong_iban_check
      cut,        malformed_iban
      no country, malformed_iban
      dashes,     malformed_iban
      none,       missing_iban

the SQL function agrees with the stage:
  expect:
    SELECT payee, iban_valid(account) AS valid FROM bronze.payees: |
      payee,         valid
      Garden Centre, true
      Bakery,        true
      Garage,        false
    silver.payees: 2
