sources:
  - name: raw
    tables:
      - name: orders
models:
  - name: stg_orders
    columns:
      - name: order_id
        data_tests: [unique]
