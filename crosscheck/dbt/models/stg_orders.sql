{{ config(materialized='view') }}
select id as order_id, country, cents / 100 as amount, status from {{ source('raw', 'orders') }}
