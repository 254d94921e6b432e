shop:
  target: local
  outputs:
    local:
      type: duckdb
      path: shop.duckdb
    logged:
      type: postgres
      host: "{{ env_var('SHOP_SOCKET_DIRECTORY', '') }}"
      port: 5432
      user: postgres
      password: ""
      dbname: shop
      schema: main
      threads: 2
