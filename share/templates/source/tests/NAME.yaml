the numbers run from 1:
  params: {rows: 3}
  expect:
    bronze.numbers: |
      number
      1
      2
      3

a negative count is refused:
  params: {rows: -1}
  fails: rows cannot be negative
