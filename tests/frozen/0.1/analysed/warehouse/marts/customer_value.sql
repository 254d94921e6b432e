CREATE TABLE mart.customer_value AS
WITH totals AS (
    SELECT customer_id, sum(net) AS lifetime_value FROM staging.orders GROUP BY 1
)
SELECT * FROM staging.customers JOIN totals USING (customer_id);
