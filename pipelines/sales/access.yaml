access:
  # The whole star, without the means to contact a customer.
  analyst:
    read: [gold, metadata.measures]
    hide: {gold.DimCustomer: [email]}

  # One country's customers, and what they bought while they lived there.
  country_manager:
    read: [gold.FactSales, gold.DimCustomer, gold.DimProduct, gold.DimDate]
    rows:
      gold.DimCustomer: country_code = user_attribute('country')
      gold.FactSales: >-
        customer_sk IN (SELECT customer_sk FROM gold.DimCustomer
                        WHERE country_code = user_attribute('country'))
    mask:
      gold.DimCustomer: {email: "regexp_replace(email, '^[^@]*', '***')"}
