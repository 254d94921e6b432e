{{ config(materialized='incremental') }}
select order_id, amount from {{ ref('stg_orders') }}
{% if is_incremental() %} where order_id > (select max(l.order_id) from {{ this }} l) {% endif %}
