{{ config(materialized='table', alias='revenue_by_region') }}
select region, sum(amount) as total
from {{ ref('paid') }} p join {{ ref('countries') }} c on p.country = c.code
group by region
